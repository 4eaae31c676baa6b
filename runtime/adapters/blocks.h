/* For a runtime whose allocator an adapter wraps, so that it sees each block come and go. Under
 * `sites`, pass each call on through these, and `sites --live` knows what the runtime holds. */
#pragma once

#include "adapter.h"

/* A call of the runtime's allocator. */
struct block_request {
    void (*perform)(void *argument);
    void *argument;
    void *const *block; /* the old one or null; after `perform`, the new one or null */
    size_t bytes;
};

/* The agent's side. Both are null unless the run follows frees. */
struct block_host {
    void (*serve)(const struct adapter *adapter, const struct call *call,
                  const struct block_request *request);
    void (*release)(const struct block_request *request);
};

extern __attribute__((visibility("hidden"))) struct block_host block_host;

/* Counts and performs a call that makes or resizes a block. One that malloc provides counts once.
 */
static inline void block_serve(const struct adapter *adapter, const struct call *call,
                               struct block_request request)
{
    if (block_host.serve) {
        block_host.serve(adapter, call, &request);
        return;
    }
    adapter_count(adapter, call, request.bytes);
    adapter_unobserved(request.perform, request.argument);
}

/* Performs a call that frees a block, or after which it no longer counts. It works in any mode. */
static inline void block_release(struct block_request request)
{
    if (block_host.release)
        block_host.release(&request);
    else
        request.perform(request.argument);
}
