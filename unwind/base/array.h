/* Grows an array from malloc. Unlike the usual libraries', it survives running out of memory. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>

/* Makes room for one more element after `count`, by doubling at each power of two. */
static inline bool array_grow(void *array_address, size_t count, size_t element_size)
{
    void **array = array_address;
    if (count & (count - 1))
        return true;
    void *larger = reallocarray(*array, count ? 2 * count : 1, element_size);
    if (larger)
        *array = larger;
    return larger != NULL;
}

#define ARRAY_APPEND(array, count, element)                                                        \
    (array_grow(&(array), count, sizeof(element)) && ((array)[(count)++] = (element), true))
