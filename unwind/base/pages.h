/* The sizes of pages. Async-signal-safe, and right before any constructor has run. */
#pragma once

#include "address_space.h"

#include <stddef.h>
#include <stdint.h>
#include <sys/shm.h>

enum {
    /* Whatever the kernel's page, an aligned piece of this size is readable as a whole or not at
     * all, and the first one is never mapped. It is for probing and copying, not for the kernel. */
    MIN_PAGE_BYTES = 4096,
    /* What one entry of the TLB can cover with any size of page. Where the kernel's huge pages are
     * larger, asking for them in a mapping of a few of these does no harm. */
    HUGE_PAGE_BYTES = 2 << 20,
};

static inline uintptr_t min_page_start(uintptr_t address)
{
    return address & -(uintptr_t)MIN_PAGE_BYTES;
}

/* The unit of mmap, mprotect and the loader. A processor with one size makes it a constant.
 * Otherwise glibc returns the loader's copy of AT_PAGESZ, under a name that no program may define.
 */
static inline size_t page_bytes(void)
{
    return (size_t)MAX_PAGE_BYTES == MIN_PAGE_BYTES ? MIN_PAGE_BYTES : (size_t)__getpagesize();
}

static inline uintptr_t page_start(uintptr_t address)
{
    return address & -page_bytes();
}

static inline uintptr_t page_round_up(uintptr_t address)
{
    return page_start(address + page_bytes() - 1);
}
