/* What the hooks do for a block in a run that follows frees: `sites --live`, and the runs in which
 * `oom --leaks` searches. */
#pragma once

#include "agent/sites/agent.h"
#include "agent/sites/observe.h"
#include "live_heap.h"

/* What is to become of a call of malloc or its kin. */
struct allocation {
    table_ref site; /* for following_add; 0 if the block is not followed */
    bool must_fail;
};

/* For the constructor. It turns the order to follow frees off if that cannot be done. */
void following_start(void);

struct allocation following_observe(const struct call *call, size_t bytes);

static inline struct allocation allocation_observe(const struct call *call, size_t bytes)
{
    if (agent.orders.follows_frees)
        return following_observe(call, bytes);
    return (struct allocation){.must_fail = observe_heap(call, bytes)};
}

/* Enters what the allocator has given for that call, which may be null, and returns it. */
void *following_add(struct allocation allocation, void *block, size_t bytes);

/* Takes out a block of malloc's that is about to be freed or resized. */
struct block following_take(const void *block);

/* The same for free. Returns false if the allocator is not to get the block. */
bool following_free(void *block);
