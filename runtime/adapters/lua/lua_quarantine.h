/* Keeps a state's freed blocks from being reused for a while, so that a stale pointer finds poison
 * and not another valid object. Only for blocks that come from malloc. */
#pragma once

#include <stddef.h>

/* All zero when empty. */
struct lua_quarantine {
    struct held_block *ring;
    size_t oldest, count, bytes;
};

/* Takes the block over, and frees the oldest ones if there are too many. */
void lua_quarantine_add(struct lua_quarantine *quarantine, void *block, size_t bytes);

void lua_quarantine_empty(struct lua_quarantine *quarantine);
