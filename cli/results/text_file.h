/* Reads a text file that a user may have saved with any editor. */
#pragma once

#include <stddef.h>

/* Returns the text without a byte order mark, to be freed with g_free; or null after saying why.
 * `size` may be null. */
char *text_file_read(const char *path, size_t *size);

/* The lines of such a file, without white space around them. Free them with g_strfreev. */
char **text_file_lines(const char *path);
