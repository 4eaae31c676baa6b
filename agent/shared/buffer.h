/* Bytes that grow without malloc, and text written into them without stdio. The dump can use
 * neither, since an interrupted thread may hold their locks. Async-signal-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeros is an empty buffer. A zero byte always follows the contents of one that is not. */
struct buffer {
    char *bytes;
    size_t size;
    size_t capacity;
    bool failed; /* memory ran out, and the contents lack something */
};

/* Adds `size` zero bytes and returns them, or null. Earlier pointers into the buffer go stale. */
void *buffer_extend(struct buffer *buffer, size_t size);

void buffer_add(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add_text(struct buffer *buffer, const char *text);

/* These pad with zeros to `width` digits. */
void buffer_add_decimal(struct buffer *buffer, uint64_t number, unsigned width);
void buffer_add_hex(struct buffer *buffer, uint64_t number, unsigned width);

/* Drops all but the first `size` bytes. */
void buffer_cut(struct buffer *buffer, size_t size);

void buffer_free(struct buffer *buffer);
