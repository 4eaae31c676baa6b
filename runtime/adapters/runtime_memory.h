/* Reads a runtime's structures, so that one walker serves both an allocation and a dump. */
#pragma once

#include "unwind/space/space.h"

#include <string.h>

enum access {
    ACCESS_DIRECT,  /* the calling thread owns the memory, which is known to be in order */
    ACCESS_CHECKED, /* it may be anything in the current space; a read costs a system call */
};

/* For a function that takes an `enum access`: each caller gets a copy without the other's cost. */
#define SPECIALISED static inline __attribute__((always_inline))

SPECIALISED bool runtime_read(enum access access, void *to, uintptr_t from, size_t size)
{
    if (access == ACCESS_CHECKED)
        return space_copy(to, from, size);
    memcpy(to, (const void *)from, size);
    return true;
}

/* The word at `address`, or 0 if it cannot be read. */
SPECIALISED uintptr_t runtime_word(enum access access, uintptr_t address)
{
    uintptr_t word;
    return runtime_read(access, &word, address, sizeof word) ? word : 0;
}

/* These two give 0 for what cannot be read, and for a field of a null pointer. */
SPECIALISED uintptr_t runtime_field(enum access access, uintptr_t base, size_t offset)
{
    return base ? runtime_word(access, base + offset) : 0;
}

SPECIALISED uint32_t runtime_int_field(enum access access, uintptr_t base, size_t offset)
{
    uint32_t number;
    return base && runtime_read(access, &number, base + offset, sizeof number) ? number : 0;
}

/* Characters in the runtime's memory. */
struct runtime_text {
    uintptr_t bytes;
    size_t length;
};

/* Copies `text`, cut to fit `size` with a zero. What cannot be read becomes empty. */
static inline void runtime_copy_text(enum access access, char *to, size_t size,
                                     struct runtime_text text)
{
    size_t length = text.length < size ? text.length : size - 1;
    if (!text.bytes || !runtime_read(access, to, text.bytes, length))
        length = 0;
    to[length] = '\0';
}

/* The same, but a path that is too long loses its start: a site's id takes the file's own name. */
static inline void runtime_copy_path(enum access access, char *to, size_t size,
                                     struct runtime_text path)
{
    if (path.bytes && path.length >= size)
        path.bytes += path.length - (size - 1);
    runtime_copy_text(access, to, size, path);
}
