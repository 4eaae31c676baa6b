/* The allocator that the program would use without the agent. */
#pragma once

#include <stddef.h>

struct real_heap {
    void *(*malloc)(size_t);
    void *(*realloc)(void *, size_t);
    void (*free)(void *);
    size_t (*usable_size)(void *); /* null if the allocator has none */
};
