/* Keeps what a forced collection has freed out of reuse, so that a stale pointer goes on leading to
 * poison or to a trap. Any thread may call it, and it waits for no lock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Takes a block from malloc in place of free(). It is poisoned, and passed to `release` when newer
 * blocks need the room. That is the allocator's own free. */
void quarantine_add(void *block, size_t bytes, void (*release)(void *));

/* If the block is in the quarantine, releases it now and returns true. Call it before an ordinary
 * free(), so that the allocator still notices when that is the block's second. */
bool quarantine_let_go(void *block, void (*release)(void *));

/* For memory that only its runtime could take back: whether there is room to withhold this much
 * more for good. The caller poisons it, and does not free it. */
bool quarantine_admits(size_t bytes);
