/* Joins an allocation's site to its block, for malloc and for the runtimes' own allocators. */
#include "following.h"

#include "leak_roots.h"
#include "leak_search.h"
#include "runtime/adapters/blocks.h"
#include "scrubbing.h"
#include "tallies.h"
#include "unwind/base/thread_blocks.h"

struct block_host block_host;

/* The block that a runtime is passing on to its allocator, which is often free or realloc. A search
 * for it among malloc's blocks would fail, and so read a bucket in every level. */
static THREAD_LOCAL const void *passed_on;

/* The block that was entered since the thread's latest allocation began. An allocator's calloc or
 * realloc may call malloc through the hooks, and both calls then give the same block. */
static THREAD_LOCAL uintptr_t entered_inverted; /* or a search for leaks would take it for a root */

struct allocation following_observe(const struct call *call, size_t bytes)
{
    entered_inverted = 0;
    if (agent.mode == AGENT_SITES)
        return (struct allocation){.site = observe_count(NULL, call, bytes)};
    if (observe_heap(call, bytes)) {
        leak_search_note_failure();
        return (struct allocation){.must_fail = true};
    }
    const struct table_site *site = observe_site(NULL, call, true);
    if (site)
        leak_roots_note_thread();
    return (struct allocation){.site = site ? site_table_ref(agent.table, site) : 0};
}

void *following_add(struct allocation allocation, void *block, size_t bytes)
{
    if (allocation.site && ~(uintptr_t)block != entered_inverted) {
        live_heap_add(HEAP_OF_MALLOC, block, bytes, allocation.site);
        entered_inverted = ~(uintptr_t)block;
    }
    return block;
}

struct block following_take(const void *block)
{
    return block == passed_on ? (struct block){0} : live_heap_remove(HEAP_OF_MALLOC, block);
}

bool following_free(void *block)
{
    struct block taken = following_take(block);
    return !(taken.label && scrubbing_is_on && scrubbing_withholds(block, taken.bytes));
}

/* A block that the runtime made before it was watched is one of malloc's. */
static struct block take_and_perform(const struct block_request *request)
{
    const void *old = *request->block, *outer = passed_on;
    struct block taken = live_heap_remove(HEAP_OF_RUNTIME, old);
    passed_on = taken.label ? old : NULL;
    adapter_unobserved(request->perform, request->argument);
    passed_on = outer;
    return taken;
}

static void serve(const struct adapter *adapter, const struct call *call,
                  const struct block_request *request)
{
    const void *old = *request->block;
    table_ref site = observe_count(adapter, call, request->bytes);
    struct block taken = take_and_perform(request);
    if (!*request->block)
        live_heap_put_back(HEAP_OF_RUNTIME, old, taken);
    else if (site)
        live_heap_add(HEAP_OF_RUNTIME, *request->block, request->bytes, site);
}

static void release(const struct block_request *request)
{
    const void *block = *request->block, *outer = passed_on;
    passed_on = live_heap_remove(HEAP_OF_RUNTIME, block).label ? block : NULL;
    request->perform(request->argument);
    passed_on = outer;
}

void following_start(void)
{
    if (!agent.orders.follows_frees)
        return;
    if (!tallies_start()) {
        agent.orders.follows_frees = false;
        agent.table->heap.is_inexact = true;
    } else if (agent.mode == AGENT_SITES) {
        block_host = (struct block_host){serve, release};
    } else {
        leak_search_start();
    }
}
