/* Saves a file so that a crash or a full disk never damages the one it replaces. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Writes a temporary file beside `path`, then renames it. A null path or "-" is standard output.
 * A device or pipe is written in place, and a symbolic link is followed. On failure, says why. */
bool output_file_save(const char *path, const void *bytes, size_t size);

/* The same, for content too large to hold in memory. `write` need not check for errors. */
bool output_file_write(const char *path, void (*write)(FILE *stream, const void *context),
                       const void *context);

/* For the -o of a subcommand that runs a command: says why and returns false if the results could
 * not be saved at `path`, which may be null. It is better to learn that before a long run. */
bool output_file_check(const char *path);

/* Whether saving at `path`, which may be null, would replace one of the
 * null-terminated `inputs`. */
bool output_file_is_among(const char *path, char *const *inputs);
