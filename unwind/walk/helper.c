/* Each thread's helper: what it remembers of its stacks. */
#include "helper.h"

#include "rule_walk.h"
#include "unwind/isolation/isolated_call.h"

#include <string.h>

/* Known stacks cost memory, and time when the forecast fails. So a thread has to show that it is
 * busy before it gets them, and does without for a while when it keeps meeting new stacks. */
enum {
    WALKS_OF_A_BUSY_THREAD = 2048,
    MOST_DOUBT = 64, /* a miss adds 1, and a hit takes 1 away */
    /* In walks. Each pause is twice the one before, and grows further after only few hits. After
     * reassuring ones it is the shortest again. */
    SHORTEST_PAUSE = 64,
    LONGEST_PAUSE = 1024,
    LONGEST_FRUITLESS_PAUSE = 16384,
    FEW_HITS = 4,
    REASSURING_HITS = 64,
};

/* Beyond these depths, walking only the new frames is quicker than walking all. */
enum {
    SHALLOW = 20,
    SHALLOW_WITH_FRAME_POINTERS = 96,
};

struct helper {
    struct known_stacks *known; /* they stay with the helper, for its next owner */
    bool known_are_own;
    uint32_t walks_to_go; /* until they are used */
    uint32_t pause;       /* the length of the last one */
    uint32_t doubt, hits_at_miss;
    uint32_t depth; /* of the stack that was walked last */
    struct isolated_series series;
    struct recent_rules recent;
    struct last_stack last;
};

THREAD_LOCAL struct helper_state helper_state;

__attribute__((cold, noinline)) static struct helper *claim_for_thread(void)
{
    static struct thread_blocks helpers = {.block_size = sizeof(struct helper)};
    static THREAD_LOCAL struct thread_claim claim;
    struct helper *helper = isolated_library ? thread_blocks_claim(&helpers, &claim) : NULL;
    if (helper) {
        helper->known_are_own = false;
        helper->walks_to_go = WALKS_OF_A_BUSY_THREAD;
        helper->last.range = thread_stack();
        helper->series = (struct isolated_series){0};
        helper->last.series = helper->recent.series = &helper->series;
        last_stack_forget(&helper->last);
        recent_rules_forget(&helper->recent);
    }
    return helper_state.helper = helper;
}

static void use_known_stacks(struct helper *helper)
{
    if (!helper->known && !(helper->known = known_stacks_create()))
        return;
    if (!helper->known_are_own)
        known_stacks_forget(helper->known);
    helper->known_are_own = true;
    helper->doubt = helper->hits_at_miss = helper_state.hits = 0;
    helper_state.previous = known_stacks_at(helper->known, 0);
}

static void pause_known_stacks(struct helper *helper)
{
    if (helper_state.hits >= REASSURING_HITS || !helper->pause)
        helper->pause = SHORTEST_PAUSE;
    else if (helper->pause <
             (helper_state.hits > FEW_HITS ? LONGEST_PAUSE : LONGEST_FRUITLESS_PAUSE))
        helper->pause *= 2;
    helper->walks_to_go = helper->pause;
    helper_state.previous = NULL;
}

static struct stack_summary walk_new_frames(struct last_stack *last, const struct call *call,
                                            void **pcs, uint32_t max)
{
    if (UNLIKELY(!last_stack_update(last, call)))
        return (struct stack_summary){0};
    uint32_t depth = (uint32_t)last_stack_depth(last);
    if (max)
        memcpy(pcs, &last->pc[last->innermost], (depth < max ? depth : max) * sizeof *pcs);
    return (struct stack_summary){last->hash[last->innermost], depth, SHAKE_END_COMPLETE, false};
}

ALWAYS_INLINE struct stack_summary walk_frames(struct helper *helper, const struct call *call,
                                               void **pcs, uint32_t max)
{
    struct stack_summary summary = {0};
    bool has_frame_pointers = helper->last.saved_fp_count > SHALLOW / 2;
    if (helper->depth > (has_frame_pointers ? SHALLOW_WITH_FRAME_POINTERS : SHALLOW))
        summary = walk_new_frames(&helper->last, call, pcs, max);
    if (!summary.depth)
        summary = rule_walk(&helper->recent, helper->last.range, call, pcs, max);
    helper->depth = summary.depth;
    return summary;
}

/* Returns whether the known stacks are still worth their cost. */
static bool count_miss(struct helper *helper)
{
    uint32_t hits = helper_state.hits - helper->hits_at_miss;
    helper->hits_at_miss = helper_state.hits;
    helper->doubt = helper->doubt > hits ? helper->doubt - hits + 1 : 1;
    return helper->doubt < MOST_DOUBT;
}

/* Most stacks that were not foretold are known all the same, and their innermost frames tell which.
 */
__attribute__((noinline)) static struct stack_summary
find_or_add_known(struct helper *helper, const struct call *call, void **pcs, uint32_t max)
{
    struct known_stack *previous = helper_state.previous;
    uint64_t start = rule_walk_hash_start(&helper->recent, helper->last.range, call);
    known_ref *by_start = &helper->known->by_start[start >> (64 - START_BITS)];
    struct known_stack *stack = known_stack_move(previous, *by_start);
    if (known_stack_is_intact(stack, call) && known_stack_modules_are_loaded(stack)) {
        *successor_for(&previous->successors, call) = *by_start;
        helper_state.hits++;
        helper_state.previous = stack;
        known_stack_copy_pcs(stack, pcs, stack->depth < max ? stack->depth : max);
        return (struct stack_summary){stack->id, stack->depth, SHAKE_END_COMPLETE, false};
    }
    struct stack_summary summary = walk_frames(helper, call, pcs, max);
    if (summary.depth && count_miss(helper))
        helper_state.previous =
            known_stack_add(previous, &helper->last, call, summary.id, by_start);
    else if (summary.depth)
        pause_known_stacks(helper);
    return summary;
}

ALWAYS_INLINE void finish(struct helper *helper)
{
    if (UNLIKELY(helper->series.has_blocked_signals))
        isolated_series_end(&helper->series);
    helper_release();
}

struct stack_summary helper_walk(const struct call *call, void **pcs, uint32_t max)
{
    struct stack_summary summary = {0};
    if (!helper_hold())
        return summary;
    struct helper *helper = LIKELY(helper_state.helper) ? helper_state.helper : claim_for_thread();
    if (UNLIKELY(!helper || !stack_range_has(helper->last.range, call_sp(call)))) {
        helper_release();
        return summary;
    }
    if (helper_state.previous) {
        summary = find_or_add_known(helper, call, pcs, max);
    } else {
        summary = walk_frames(helper, call, pcs, max);
        if (UNLIKELY(summary.depth && --helper->walks_to_go == 0))
            use_known_stacks(helper);
    }
    finish(helper);
    return summary;
}

uint32_t helper_list(const struct call *call, struct shake_frame *frames, uint32_t max)
{
    struct helper *helper = helper_state.helper;
    if (!helper || !helper_hold())
        return 0;
    uint32_t depth = 0;
    if (last_stack_update(&helper->last, call) && last_stack_depth(&helper->last) <= max) {
        depth = (uint32_t)last_stack_depth(&helper->last);
        last_stack_list(&helper->last, frames);
    }
    finish(helper);
    return depth;
}

void helper_use_tier_1(bool on)
{
    struct helper *helper = helper_state.helper;
    if (helper && on) {
        use_known_stacks(helper);
    } else if (helper) {
        helper->depth = 0;
        helper_state.previous = NULL;
        helper->walks_to_go = WALKS_OF_A_BUSY_THREAD;
    }
}

struct last_stack *helper_last_stack(void)
{
    return helper_state.helper && !helper_state.is_held ? &helper_state.helper->last : NULL;
}
