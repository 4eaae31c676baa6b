/* A busy thread counts its latest sites in a part of the site table that is its own, so that
 * threads share no cache line. The command adds those counts to the sites afterwards. */
#pragma once

#include "agent/shared/site_table.h"
#include "unwind/base/likely.h"
#include "unwind/base/thread_blocks.h"

/* In place of a site, for an allocation that has none. No record has this ref. */
enum {
    NO_SITE = 1
};

/* The counters that a thread has, or has yet to earn. A later thread may inherit them. */
struct counter_share {
    struct table_counters *blocks;
    uint32_t block_count, evictions;
    uint32_t generation; /* of the process that `blocks` belongs to */
    uint32_t allocations;
};

/* The calling thread's share, once it is known to be this process's. */
struct thread_counters {
    struct table_counters *blocks;
    uint32_t block_mask;
};

extern __attribute__((visibility("hidden"))) THREAD_LOCAL struct thread_counters thread_counters;

static inline struct table_counter *thread_counter_for(uint64_t key)
{
    return &thread_counters.blocks[key / COUNTERS_PER_BLOCK & thread_counters.block_mask]
                .slots[key % COUNTERS_PER_BLOCK];
}

/* Counts an allocation and returns its site, if the thread has a counter for `key`; else 0. */
static inline table_ref thread_counters_hit(uint64_t key, size_t bytes)
{
    if (!thread_counters.blocks)
        return 0;
    struct table_counter *counter = thread_counter_for(key);
    if (UNLIKELY(counter->key != key || counter->hits == UINT32_MAX))
        return 0;
    counter->hits++;
    counter->bytes += bytes;
    return counter->site;
}

/* Starts to fetch what thread_counters_add will write to. */
void thread_counters_prefetch(uint64_t key);

/* Counts an allocation that thread_counters_hit did not. */
void thread_counters_add(struct counter_share *share, uint64_t key, size_t bytes, table_ref site);

/* The parent goes on using its counters. */
void thread_counters_in_forked_child(void);
