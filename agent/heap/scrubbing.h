/* Keeps the heap free of stale pointers, which would make a lost block look reachable. It changes
 * what a use after free reads, so it is on only in the runs that search for leaks. */
#pragma once

#include "real_heap.h"

#include <stdbool.h>
#include <stdint.h>

extern __attribute__((visibility("hidden"))) bool scrubbing_is_on;

void scrubbing_start(struct real_heap allocator);

/* The size to ask the allocator for. glibc lays the header of a chunk over the last word of the
 * block before it, and its own pointer to that header would keep the block reachable. */
static inline size_t scrubbing_padded(size_t bytes)
{
    return scrubbing_is_on && bytes < PTRDIFF_MAX ? bytes + sizeof(size_t) : bytes;
}

/* Clears a block that is being freed. Returns whether the allocator is not to get it, so that no
 * dangling pointer comes to lead to a new block. */
bool scrubbing_withholds(void *block, size_t bytes);

/* In place of realloc, which would leave a copy behind. */
void *scrubbing_resize(void *block, size_t old_bytes, size_t bytes);

/* From now on every block is withheld, so that a search can read them while other threads run. */
void scrubbing_freeze(void);
