/* Reads a runtime's structures, so that one walker serves both an allocation and a dump. */
#pragma once

#include "memory.h"

#include <string.h>

enum access {
    ACCESS_DIRECT,  /* the calling thread owns the memory, which is known to be in order */
    ACCESS_CHECKED, /* it may be anything; a read costs a system call */
};

/* For a function that takes an `enum access`: each caller gets a copy without the other's cost. */
#define SPECIALISED static inline __attribute__((always_inline))

SPECIALISED bool runtime_read(enum access access, void *to, uintptr_t from, size_t size)
{
    if (access == ACCESS_CHECKED)
        return memory_copy(to, from, size);
    memcpy(to, (const void *)from, size);
    return true;
}

/* The word at `address`, or 0 if it cannot be read. */
SPECIALISED uintptr_t runtime_word(enum access access, uintptr_t address)
{
    uintptr_t word;
    return runtime_read(access, &word, address, sizeof word) ? word : 0;
}
