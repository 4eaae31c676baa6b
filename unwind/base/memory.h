/* Gets and reads memory without libc, and without trusting an address. Async-signal-safe. */
#pragma once

#include "pages.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed pages from the kernel, or null. */
void *memory_map(size_t size);

/* The same, at a multiple of `size`, which is a power of two and at least MAX_PAGE_BYTES. */
void *memory_map_aligned(size_t size);

/* Like memory_map_aligned, but in huge pages if the kernel grants them: for a table whose reads
 * would each miss the TLB. */
void *memory_map_huge(size_t size);

void memory_unmap(void *pages, size_t size);

/* The pages that these functions map lie, as a rule, in a zone of addresses apart from the
 * program's. This tells them from the program's own. */
bool memory_zone_holds(uintptr_t address);

/* An address in that zone with a gigabyte of room for one mapping that grows, or null if the
 * address space is too small for a zone. */
void *memory_growth_address(void);

/* Call it after mlockall(MCL_FUTURE), so that new pages do not use up the program's allowance. */
void memory_stay_unlocked(void);

/* Whether the page at `address` can be read now. Costs one system call, which sandboxes allow. */
bool memory_is_readable(uintptr_t address);

/* Whether the word is unreadable or holds another value. Unlike a load, it cannot fault. */
bool memory_lacks_word(const uint32_t *word, uint32_t value);

/* Copies memory that another thread may unmap meanwhile. Returns false unless all of it
 * was read. */
bool memory_copy(void *to, uintptr_t from, size_t size);

/* Copies memory that may be unreadable, but that nobody unmaps meanwhile. It only probes, so it
 * works in any sandbox. */
bool memory_copy_probed(void *to, uintptr_t from, size_t size);

/* Keeps to the fewest system calls from now on: memory_copy probes too. */
void memory_enter_sandbox(void);

/* Either way of copying. */
typedef bool memory_copier(void *to, uintptr_t from, size_t size);
