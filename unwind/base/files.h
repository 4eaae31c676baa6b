/* Opens and reads files by system call, so never as a cancellation point. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

/* Opens a regular file for reading, or returns -1. A pipe or device there cannot block it. */
int file_open(const char *path, struct stat *status);
void file_close(int descriptor);

/* Reads from `offset` to the end. Returns text with a final NUL for the caller to free, or null. */
char *file_read_rest(int descriptor, size_t offset, size_t *size);

/* The same, of a whole file by name. */
char *file_read(const char *path, size_t *size);

/* Makes every later file_open fail without a system call. */
void files_forbid(void);
bool files_are_forbidden(void);

/* How often file_open has failed for want of a descriptor or of memory, which may pass. */
size_t files_shortages(void);
