/* Decides at which hits of a site to inject. */
#include "injection.h"

#include "debugger_stop.h"
#include "effort.h"

#include <time.h>

enum {
    /* A lost object often shows only when a loop comes round again, so one hit is too few. */
    COLLECTION_ROUNDS = 4,
};

static uint32_t usual_hits(const struct adapter *allocator)
{
    uint32_t rounds = agent.rounds;
    if (!rounds)
        rounds = !allocator ? 1 : allocator->rounds ? allocator->rounds : COLLECTION_ROUNDS;
    return (1U << (rounds < MAX_ROUNDS ? rounds : MAX_ROUNDS)) - 1;
}

static uint32_t wanted_hits(const struct table_site *site, const struct adapter *allocator)
{
    const struct run_orders *orders = &agent.orders;
    const struct table_choice *choice = site_table_at(agent.table, site->choice);
    if (orders->injections == INJECT_CHOSEN)
        return site->choice ? choice->hits | (choice->as_usual ? usual_hits(allocator) : 0) : 0;
    if (site->excluded || (orders->shard_count && site->key % orders->shard_count != orders->shard))
        return 0;
    return usual_hits(allocator);
}

static bool is_past_deadline(void)
{
    struct timespec now;
    return agent.orders.deadline && clock_gettime(CLOCK_MONOTONIC, &now) == 0 &&
           now.tv_sec * 1000000 + now.tv_nsec / 1000 > agent.orders.deadline;
}

static struct injection record(struct table_site *site, struct chance chance, unsigned collections)
{
    struct site_table *table = agent.table;
    struct table_injection *entry = site_table_allocate(table, sizeof *entry);
    if (!entry)
        return (struct injection){0};
    entry->site = site_table_ref(table, site);
    entry->hit = 1U << chance.round;
    entry->after_extension = chance.after_extension;
    entry->collections = (uint8_t)collections;
    site_table_push(table, &table->last_injection, &entry->previous);
    table->injection_count++;
    if (agent.orders.stops_at_injection)
        debugger_stop();
    return (struct injection){.collections = (uint16_t)collections,
                              .ticket = site_table_ref(table, entry)};
}

static unsigned round_of(uint32_t hit)
{
    return 31 - (unsigned)__builtin_clz(hit);
}

struct injection injection_consider(struct table_site *site, const struct adapter *allocator,
                                    struct chance chance, struct workspace *workspace,
                                    const struct call *call)
{
    uint32_t wanted = wanted_hits(site, allocator), used = site->chances;
    unsigned collections = 0;
    do {
        if (!wanted || used >= 1U << round_of(wanted))
            return (struct injection){0};
        chance.round = round_of(used + 1);
        if (allocator && !(allocator->plan && (collections = allocator->plan(chance))))
            return (struct injection){0};
    } while (!atomic_compare_exchange_strong(&site->chances, &used, used + 1));

    uint32_t hit = used + 1;
    if (hit & (hit - 1) || !(hit & wanted))
        return (struct injection){0};
    if (is_past_deadline()) {
        site->over_budget = true;
        return (struct injection){0};
    }
    const struct table_choice *choice = site_table_at(agent.table, site->choice);
    if (allocator && site->choice && choice->collections[chance.round])
        collections = choice->collections[chance.round];
    else if (allocator && allocator->costs)
        collections = effort_choose(allocator, chance, collections, workspace, call);
    if (allocator && !collections) {
        site->thinned = true;
        return (struct injection){0};
    }
    return record(site, chance, collections);
}

void injection_retract(struct injection injection)
{
    if (!injection.ticket)
        return;
    struct table_injection *entry = site_table_at(agent.table, injection.ticket);
    entry->retracted = true;
}
