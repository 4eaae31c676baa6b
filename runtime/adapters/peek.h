/* Reads a runtime's private structures, with the same code for an allocation and for a dump. */
#pragma once

#include "memory.h"

#include <string.h>

enum peek_mode {
    PEEK_DIRECT,  /* the calling thread owns the structure */
    PEEK_GUARDED, /* another thread may change or free it meanwhile */
};

static inline bool peek(enum peek_mode mode, void *to, uintptr_t from, size_t size)
{
    if (mode == PEEK_GUARDED)
        return memory_copy(to, from, size);
    memcpy(to, (const void *)from, size);
    return true;
}

/* These two give 0 for what cannot be read, and for a field of a null pointer. */
static inline uintptr_t peek_word(enum peek_mode mode, uintptr_t base, size_t offset)
{
    uintptr_t word;
    return base && peek(mode, &word, base + offset, sizeof word) ? word : 0;
}

static inline uint32_t peek_int(enum peek_mode mode, uintptr_t base, size_t offset)
{
    uint32_t number;
    return base && peek(mode, &number, base + offset, sizeof number) ? number : 0;
}

/* Characters in the runtime's memory. */
struct peek_text {
    uintptr_t bytes;
    size_t length;
};

/* Copies `text`, cut to fit `size` with a zero. What cannot be read becomes empty. */
static inline void peek_copy_text(enum peek_mode mode, char *to, size_t size, struct peek_text text)
{
    size_t length = text.length < size ? text.length : size - 1;
    if (!text.bytes || !peek(mode, to, text.bytes, length))
        length = 0;
    to[length] = '\0';
}
