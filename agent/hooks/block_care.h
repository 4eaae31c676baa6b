/* What happens to malloc's blocks under `gc`: some move to guarded pages, those that a forced
 * collection frees go to the quarantine, and a replay may track them all. */
#pragma once

#include "agent/heap/real_heap.h"
#include "unwind/base/registers.h"

/* Without `usable_size`, no block is held back. */
void block_care_start(struct real_heap allocator);

/* See adapter_poison_frees and object_guard_buffer. */
void block_care_poison(bool on);
void block_care_guard_next(void);

/* Takes a block that the allocator has just given, or null. Returns what the program gets. */
void *block_care_adopt(const struct call *call, void *block, size_t bytes);

/* In place of realloc and free. */
void *block_care_resize(void *block, size_t bytes);
void block_care_free(void *block);
