/* Reads a copy of the vector in which the kernel tells a program about itself. */
#pragma once

#include "unwind/base/cursor.h"

#include <elf.h>

/* As getauxval. */
static inline uintptr_t auxiliary_vector_find(struct cursor vector, unsigned long type)
{
    for (uint64_t found; (found = cursor_unsigned(&vector, sizeof found)) != AT_NULL;) {
        uint64_t value = cursor_unsigned(&vector, sizeof value);
        if (found == type)
            return value;
    }
    return 0;
}
