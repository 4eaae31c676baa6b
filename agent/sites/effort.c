/* The counts belong to one process. A lost update or a shared counter moves a collection elsewhere,
 * and does no other harm. */
#include "effort.h"

#include "scope.h"
#include "unwind/walk/stack_hash.h"

enum {
    COUNTERS = 1 << 20,
    EXTENSION_COUNTERS = 256,
    /* A helper is as safe as its callers have made it, so they belong to its path. */
    CALLER_FRAMES = 3,
    /* Where there are no extensions, these must reach through the allocator's wrappers. */
    INNERMOST_CALL_FRAMES = 2,
    INNERMOST_PATH_FRAMES = 6,
    /* A lost object often shows only when a loop comes round again. */
    FIRST_ROUNDS = 2,
    /* What one function has stored, the next may find gone. So a known path that follows another
     * for the first time ranks as if it had had only this many collections. */
    NEW_SEQUENCE_RANK = 1,
    /* The runtime's own extensions, and code that an extension waits for, are seldom at fault. */
    UNSUSPECTED_RANK = 16,
    NEW_CALL_FACTOR = 26, /* how far new calls outside extensions may overdraw */
    THOROUGH_FACTOR = 16,
    MILLISECOND = 1000 * 1000,
};

/* What may be spent on some collections, in nanoseconds. */
struct account {
    uint64_t allowance;      /* from the start: enough to stress a small test in full */
    uint64_t per_allocation; /* a program takes some 400 ns for each */
    uint64_t spent;
};

/* Apart, so that neither dear collections nor a test framework's can starve the others. */
static struct account ordinary = {.allowance = 150 * MILLISECOND, .per_allocation = 60};
static struct account bundled = {.allowance = 100 * MILLISECOND, .per_allocation = 30};
static struct account majors = {.allowance = 100 * MILLISECOND, .per_allocation = 60};
static struct account compactions = {.allowance = 100 * MILLISECOND, .per_allocation = 30};

static uint64_t allocations;

void effort_earn(uint32_t count)
{
    allocations += count;
}

/* Keys of the call that allocates, and of that with its callers. */
struct route {
    uint64_t call, path;
};

/* Mixes in up to `count` frames from `first` outwards, as far as they are in its module. */
static uint64_t mix_frames(uint64_t key, struct native_stack stack, size_t first, size_t count)
{
    const struct shake_frame *frames = stack.frames;
    for (size_t i = first;
         i < stack.depth && i - first < count && frames[i].origin == frames[first].origin; i++)
        key = adapter_mix(key, stack_hash_frame_key(&frames[i]));
    return key;
}

/* Without an extension, what counts is the innermost module and the one that has called it. */
static struct route route_of(struct chance chance, struct workspace *workspace,
                             const struct call *call)
{
    uint64_t key = adapter_mix(adapter_mix(1, chance.extension_frame),
                               (unsigned)chance.after_extension << 1 | chance.in_callback);
    if (chance.after_extension || chance.in_callback || !workspace_need_native(workspace, call))
        return (struct route){key, key};
    struct native_stack stack = {workspace->native, workspace->native_count};
    const struct shake_frame *extension = scope_extension_frame(stack);
    if (extension)
        return (struct route){
            key, mix_frames(key, stack, (size_t)(extension - stack.frames), CALLER_FRAMES)};
    size_t caller = 0;
    while (caller < stack.depth && stack.frames[caller].origin == stack.frames[0].origin)
        caller++;
    return (struct route){
        mix_frames(mix_frames(key, stack, 0, INNERMOST_CALL_FRAMES), stack, caller, 1),
        mix_frames(mix_frames(key, stack, 0, INNERMOST_PATH_FRAMES), stack, caller, CALLER_FRAMES)};
}

/* Returns whether it was new. */
static bool meet(uint64_t key)
{
    static bool known[COUNTERS];
    bool is_new = !known[key % COUNTERS];
    known[key % COUNTERS] = true;
    return is_new;
}

/* How little is to be expected of one more collection on a path that has had `made`; 0 is best. */
static uint32_t rank_of(uint64_t path, uint32_t made, unsigned round)
{
    static uint64_t last_path;
    bool is_new_sequence = path != last_path && meet(adapter_mix(adapter_mix(0, last_path), path));
    last_path = path;
    uint32_t rank = is_new_sequence && made > NEW_SEQUENCE_RANK ? NEW_SEQUENCE_RANK : made;
    return round < FIRST_ROUNDS ? rank : rank + round;
}

static uint64_t earned(const struct account *account)
{
    bool is_thorough = agent.is_thorough || agent.orders.injections == INJECT_CHOSEN;
    return (account->allowance + account->per_allocation * allocations) *
           (is_thorough ? THOROUGH_FACTOR : 1);
}

/* Rank 0 may spend twice what was earned, rank 1 all of it, rank 4 half, rank 64 a quarter. */
static bool spend(struct account *account, uint64_t cost, uint32_t rank, bool is_sure)
{
    uint64_t halves = rank ? (uint64_t)(33 - __builtin_clz(rank)) : 1;
    if (!is_sure && account->spent + cost > 2 * earned(account) / halves)
        return false;
    account->spent += cost;
    return true;
}

/* Picks ever fewer of the events that it counts. */
struct backoff {
    uint32_t count, next;
};

static bool backoff_picks(struct backoff *backoff, uint32_t growth_percent)
{
    if (++backoff->count < backoff->next)
        return false;
    backoff->next =
        backoff->count + 1 + (uint32_t)((uint64_t)backoff->count * growth_percent / 100);
    return true;
}

/* One dear collection shows all that is lost or stale at the time. So each of the user's extensions
 * is sure of a few, ever further apart, and most where its functions are called for the first time.
 */
static unsigned choose_dear(struct chance chance, unsigned offered, struct collection_costs costs,
                            uint32_t rank, bool is_suspect)
{
    static struct backoffs {
        struct backoff collections, calls, functions;
    } extensions[EXTENSION_COUNTERS];
    struct backoffs *own =
        &extensions[chance.extension ? chance.extension->index % EXTENSION_COUNTERS : 0];
    unsigned chosen = 0;
    if (offered & COLLECT_MAJOR &&
        spend(&majors, costs.major, rank + 1, is_suspect && backoff_picks(&own->collections, 100)))
        chosen |= COLLECT_MAJOR;
    if (!(offered & COLLECT_COMPACT) || !is_suspect)
        return chosen;
    bool is_sure = backoff_picks(&own->calls, 300);
    is_sure |= rank == 0 && backoff_picks(&own->functions, 40);
    return spend(&compactions, costs.compaction, rank + 1, is_sure) ? chosen | COLLECT_COMPACT
                                                                    : chosen;
}

unsigned effort_choose(const struct adapter *allocator, struct chance chance, unsigned offered,
                       struct workspace *workspace, const struct call *call)
{
    static uint16_t made_by_path[COUNTERS];
    struct route route = route_of(chance, workspace, call);
    uint16_t *made = &made_by_path[adapter_mix(route.path, chance.round) % COUNTERS];
    bool is_bundled = chance.extension && !scope_is_users(chance.extension);
    bool is_suspect =
        !is_bundled && !chance.in_callback && (chance.extension || scope_is_everything(allocator));
    uint32_t rank = rank_of(route.path, *made, chance.round);
    uint32_t dear_rank = rank + chance.round + (is_suspect ? 0 : UNSUSPECTED_RANK);
    if (!is_suspect && (rank || chance.round))
        rank = dear_rank;

    /* An extension has few paths, while a whole program may have more than can be paid for. */
    bool can_pay = chance.extension || ordinary.spent < NEW_CALL_FACTOR * earned(&ordinary);
    bool is_sure =
        (!is_bundled && can_pay && meet(route.call)) || (is_suspect && chance.extension && !rank) ||
        (agent.is_thorough && !chance.in_callback) || agent.orders.injections == INJECT_CHOSEN;
    struct collection_costs costs = allocator->costs(allocations);
    unsigned chosen = offered & COLLECT_MINOR ?: COLLECT_MAJOR;
    if (!spend(is_bundled ? &bundled : &ordinary,
               chosen == COLLECT_MINOR ? costs.minor : costs.major, rank, is_sure))
        return 0;
    if (*made < UINT16_MAX)
        ++*made;
    unsigned dear = choose_dear(chance, offered & ~chosen, costs, dear_rank, is_suspect);
    return dear & COLLECT_MAJOR && !costs.major_follows_minor ? dear : chosen | dear;
}
