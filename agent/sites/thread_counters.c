/* Gives threads their counters, and moves a count to its site when its counter is needed. */
#include "thread_counters.h"

#include "agent.h"

enum {
    /* A thread gets counters of its own after this many allocations: most never need them. */
    BUSY_THREAD_ALLOCATIONS = 2000,
    /* Threads' counters take a fifth of the table at most. Later threads count in the sites
     * themselves. */
    TABLE_SHARE = 5,
    /* Pushing a counter out writes to a site that threads share. The first few threads of a process
     * that keep doing so get more counters. */
    CROWDED_EVICTIONS = 20000,
    ROOMY_THREADS = 8,
    ROOMY_BLOCKS = 16,
};

THREAD_LOCAL struct thread_counters thread_counters;
static uint32_t generation;

/* Counters that are left behind stay in the table, and are summed with the rest. */
static void allocate_blocks(struct counter_share *share, uint32_t count)
{
    struct site_table *table = agent.table;
    uint32_t total = atomic_fetch_add(&table->counters_count, count) + count;
    struct table_counters *blocks = total <= table->size / TABLE_SHARE / sizeof *blocks
                                        ? site_table_allocate(table, count * sizeof *blocks)
                                        : NULL;
    if (!blocks)
        return;
    for (uint32_t i = 0; i < count; i++)
        site_table_push(table, &table->last_counters, &blocks[i].previous);
    share->blocks = blocks;
    share->block_count = count;
    share->evictions = 0;
}

static void use(const struct counter_share *share)
{
    thread_counters = (struct thread_counters){share->blocks, share->block_count - 1};
}

static void earn_counters(struct counter_share *share)
{
    if (share->generation != generation)
        *share = (struct counter_share){.generation = generation};
    if (!share->blocks && ++share->allocations == BUSY_THREAD_ALLOCATIONS)
        allocate_blocks(share, 1);
    use(share);
}

static void take_more_counters(struct counter_share *share)
{
    static _Atomic uint32_t roomy_threads;
    if (roomy_threads++ < ROOMY_THREADS)
        allocate_blocks(share, ROOMY_BLOCKS);
    use(share);
}

static void add_to_site(table_ref ref, uint64_t hits, uint64_t bytes)
{
    struct table_site *site = site_table_at(agent.table, ref);
    if (ref > NO_SITE) {
        site->hits += hits;
        site->bytes += bytes;
    }
}

void thread_counters_prefetch(uint64_t key)
{
    if (thread_counters.blocks)
        __builtin_prefetch(site_table_at(agent.table, thread_counter_for(key)->site), 1);
}

void thread_counters_add(struct counter_share *share, uint64_t key, size_t bytes, table_ref site)
{
    if (!thread_counters.blocks) {
        earn_counters(share);
        add_to_site(site, 1, bytes);
        return;
    }
    struct table_counter *counter = thread_counter_for(key);
    struct table_counter evicted = *counter;
    *counter = (struct table_counter){key, bytes, 1, site};
    add_to_site(evicted.site, evicted.hits, evicted.bytes);
    if (share->block_count == 1 && ++share->evictions == CROWDED_EVICTIONS)
        take_more_counters(share);
}

void thread_counters_in_forked_child(void)
{
    generation++;
    thread_counters.blocks = NULL;
}
