/* Sorts the live blocks into those that can still be reached and those that are lost. Any word that
 * could be a pointer into a block counts as one, so a block is never lost by mistake. */
#pragma once

#include "block_map.h"

enum reach {
    REACH_LOST,
    REACH_THROUGH_LOST, /* another lost block points to it */
    REACH_FROM_ROOT,
};

struct census {
    struct census_entry {
        uintptr_t hidden_address; /* inverted, so that no copy of it passes for a pointer */
        struct block block;
        enum reach reach;
        uint32_t next_to_search;
    } * entries; /* in the order of their addresses */
    size_t count;
};

/* Lists the live blocks, each with `reach`. Returns false if there is no memory. It calls malloc.
 */
bool census_take(struct census *census, enum reach reach);

/* The entry of the block that holds `address` or ends there, or null. */
struct census_entry *census_find(const struct census *census, uintptr_t address);

/* For a census taken with REACH_LOST. See leak_roots_visit. */
bool census_search(const struct census *census, uintptr_t main_caller_sp);
