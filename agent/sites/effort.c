/* The counts belong to one process. A lost update or a shared counter moves a collection elsewhere,
 * and does no other harm. */
#include "effort.h"

#include "scope.h"
#include "unwind/walk/stack_hash.h"

enum {
    COUNTERS = 1 << 20,
    /* A helper is as safe as its callers have made it, so they belong to its path. */
    EXTENSION_FRAMES = 3,
    /* Without an extension to start from, these must reach through the allocator's wrappers. */
    CALL_FRAMES = 2,
    INNERMOST_FRAMES = 6,
    /* A lost object often shows only when a loop comes round again. */
    FIRST_ROUNDS = 2,
    /* What one function has stored, the next may find gone. So a known path that follows another
     * for the first time ranks as if it had had only this many collections. */
    NEW_SEQUENCE_RANK = 2,
    /* The runtime's own extensions, and code that an extension waits for, are seldom at fault. */
    UNSUSPECTED_RANK = 16,
    THOROUGH_FACTOR = 16,
    MILLISECOND = 1000 * 1000,
};

/* Each kind of collection has its own, so that the dear ones cannot starve the cheap one. */
struct account {
    uint64_t allowance; /* in nanoseconds, like all here: enough to stress a small test in full */
    uint64_t per_allocation; /* a program takes some 400 ns for each */
    uint32_t sure;           /* collections that the user's code gets whatever they cost */
    uint64_t spent;
};

static struct account cheapest = {.allowance = 250 * MILLISECOND, .per_allocation = 100};
static struct account unsuspected = {.allowance = 100 * MILLISECOND, .per_allocation = 30};
static struct account majors = {.allowance = 150 * MILLISECOND, .per_allocation = 60, .sure = 4};
static struct account compactions = {
    .allowance = 150 * MILLISECOND, .per_allocation = 30, .sure = 1};

static uint64_t allocations;

void effort_earn(uint32_t count)
{
    allocations += count;
}

/* A call that allocates, and the same with its callers. */
struct route {
    uint64_t call, path;
};

static struct route route_of(struct chance chance, struct native_stack stack)
{
    uint64_t start = adapter_mix(adapter_mix(1, chance.extension_frame),
                                 (unsigned)chance.after_extension << 1 | chance.in_callback);
    struct route route = {start, start};
    if (chance.after_extension || chance.in_callback)
        return route;
    const struct shake_frame *extension = scope_extension_frame(stack);
    size_t first = extension ? (size_t)(extension - stack.frames) : 0;
    size_t end = first + (extension ? EXTENSION_FRAMES : INNERMOST_FRAMES);
    for (size_t i = first; i < end && i < stack.depth; i++) {
        if (!extension || stack.frames[i].origin == extension->origin)
            route.path = adapter_mix(route.path, stack_hash_frame_key(&stack.frames[i]));
        if (!extension && i < CALL_FRAMES)
            route.call = route.path;
    }
    return route;
}

/* Returns whether it was new. */
static bool meet(uint64_t key)
{
    static bool known[COUNTERS];
    bool is_new = !known[key % COUNTERS];
    known[key % COUNTERS] = true;
    return is_new;
}

static bool is_new_sequence(uint64_t path)
{
    static uint64_t last_path;
    bool is_new = path != last_path && meet(adapter_mix(adapter_mix(0, last_path), path));
    last_path = path;
    return is_new;
}

/* Rank 0 may spend twice what was earned, rank 1 all of it, rank 4 half, rank 64 a quarter. */
static bool spend(struct account *account, uint64_t cost, uint32_t rank, bool is_sure)
{
    uint64_t earned = account->allowance + account->per_allocation * allocations;
    uint64_t halves = rank ? (uint64_t)(33 - __builtin_clz(rank)) : 1;
    if (agent.is_thorough || agent.orders.injections == INJECT_CHOSEN)
        earned *= THOROUGH_FACTOR;
    if (!is_sure && account->spent + cost > 2 * earned / halves)
        return false;
    account->spent += cost;
    return true;
}

static bool spend_on_extra(struct account *account, uint64_t cost, uint32_t rank)
{
    bool is_sure = rank == 0 && account->sure;
    account->sure -= is_sure;
    return spend(account, cost, rank + 1, is_sure);
}

unsigned effort_choose(const struct adapter *allocator, struct chance chance, unsigned offered,
                       struct native_stack stack)
{
    static uint16_t collections_by_path[COUNTERS];
    struct route route = route_of(chance, stack);
    uint16_t *made = &collections_by_path[adapter_mix(route.path, chance.round) % COUNTERS];
    bool is_suspect = !chance.in_callback && (chance.extension ? scope_is_users(chance.extension)
                                                               : scope_is_everything(allocator));
    uint32_t rank = *made;
    if (is_new_sequence(route.path) && rank > NEW_SEQUENCE_RANK)
        rank = NEW_SEQUENCE_RANK;
    rank += chance.round < FIRST_ROUNDS ? 0 : chance.round;
    uint32_t extra_rank = rank + chance.round + (is_suspect ? 0 : UNSUSPECTED_RANK);
    if (!is_suspect && (rank || chance.round))
        rank = extra_rank;
    bool is_bundled = chance.extension && !scope_is_users(chance.extension);

    /* An extension has few paths, while a whole program may have more than can be paid for. */
    bool is_sure = (!is_bundled && meet(route.call)) || agent.orders.injections == INJECT_CHOSEN ||
                   (agent.is_thorough && !chance.in_callback) ||
                   (is_suspect && chance.extension && rank == 0);
    struct collection_costs costs = allocator->costs(allocations);
    unsigned chosen = offered & COLLECT_MINOR ?: COLLECT_MAJOR;
    if (!spend(is_bundled ? &unsuspected : &cheapest,
               chosen == COLLECT_MINOR ? costs.minor : costs.major, rank, is_sure))
        return 0;
    if (*made < UINT16_MAX)
        ++*made;
    if (offered & ~chosen & COLLECT_MAJOR && spend_on_extra(&majors, costs.major, extra_rank))
        chosen = costs.major_follows_minor ? chosen | COLLECT_MAJOR : COLLECT_MAJOR;
    if (offered & COLLECT_COMPACT && is_suspect &&
        spend_on_extra(&compactions, costs.compaction, extra_rank))
        chosen |= COLLECT_COMPACT;
    return chosen;
}
