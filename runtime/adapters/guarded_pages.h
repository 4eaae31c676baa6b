/* Blocks that have pages to themselves. Once a forced collection has freed one, any touch of it
 * faults, on any thread and however much later. Until then it behaves like a block from malloc.
 *
 * Nothing here waits for a lock, so a fork at any moment is safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

extern __attribute__((visibility("hidden"))) struct guarded_range {
    _Atomic uintptr_t start, size;
} guarded_range;

static inline bool guarded_pages_hold(const void *address)
{
    uintptr_t size = guarded_range.size; /* it is set last */
    return size > (uintptr_t)address - guarded_range.start;
}

/* Whether less than half of the room is in use. */
bool guarded_pages_are_plentiful(void);

/* Returns null if the block is too large, or there is no room. */
void *guarded_block_new(size_t bytes);

size_t guarded_block_size(const void *block);

/* Returns false, and changes nothing, unless the block's pages have room for `bytes`. */
bool guarded_block_resize(void *block, size_t bytes);

/* These two abort if the block is free already, as glibc would. The first lets its pages be used
 * again. The second gives them back to the kernel, and keeps their addresses as a trap. */
void guarded_block_free(void *block);
void guarded_block_trap(void *block);

/* For a fault's handler: fills the page at `address` with poison, so that the program can go on as
 * it would have without the trap. Returns false if the page is no trap. */
bool guarded_page_reopen(const void *address);
