/* Each thread's helper: what it remembers of its stacks. */
#include "helper.h"

#include "unwind/isolation/isolated_call.h"

#include <string.h>

/* Known stacks cost memory, and time when the forecast fails. So a thread has to show that it is
 * busy before it gets them, and does without for a while when it keeps meeting new stacks. */
enum {
    WALKS_OF_A_BUSY_THREAD = 16384,
    MOST_DOUBT = 32, /* a miss adds 1, and a hit takes 1 away */
    /* In walks. Each pause is twice the one before, unless this many hits came in between. */
    SHORTEST_PAUSE = 64,
    LONGEST_PAUSE = 1024,
    REASSURING_HITS = 64,
};

struct helper {
    struct known_stacks *known; /* they stay with the helper, for its next owner */
    bool known_are_own;
    uint32_t walks_to_go; /* until they are used */
    uint32_t pause;       /* the length of the last one */
    uint32_t doubt, hits_at_miss;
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
        last_stack_forget(&helper->last);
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
    helper_move_to(known_stacks_at(helper->known, 0));
}

static void pause_known_stacks(struct helper *helper)
{
    if (helper_state.hits >= REASSURING_HITS || !helper->pause)
        helper->pause = SHORTEST_PAUSE;
    else if (helper->pause < LONGEST_PAUSE)
        helper->pause *= 2;
    helper->walks_to_go = helper->pause;
    helper_state.previous = NULL;
}

static void remember(struct helper *helper, const struct call *call)
{
    if (!helper_state.previous) {
        if (--helper->walks_to_go == 0)
            use_known_stacks(helper);
        return;
    }
    uint32_t hits = helper_state.hits - helper->hits_at_miss;
    helper->hits_at_miss = helper_state.hits;
    helper->doubt = helper->doubt > hits ? helper->doubt - hits + 1 : 1;
    if (helper->doubt < MOST_DOUBT)
        helper_move_to(known_stack_add(helper_state.previous, &helper->last, call));
    else
        pause_known_stacks(helper);
}

struct stack_summary helper_walk(const struct call *call, void **pcs, uint32_t max)
{
    struct stack_summary summary = {.end = SHAKE_END_COMPLETE};
    if (!helper_hold())
        return summary;
    struct helper *helper = LIKELY(helper_state.helper) ? helper_state.helper : claim_for_thread();
    if (LIKELY(helper) && LIKELY(last_stack_update(&helper->last, call))) {
        const struct last_stack *last = &helper->last;
        summary.id = last->hash[last->innermost];
        summary.depth = (uint32_t)last_stack_depth(last);
        if (max)
            memcpy(pcs, &last->pc[last->innermost],
                   (summary.depth < max ? summary.depth : max) * sizeof *pcs);
        remember(helper, call);
    }
    helper_release();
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
    helper_release();
    return depth;
}

void helper_use_tier_1(bool on)
{
    struct helper *helper = helper_state.helper;
    if (helper && on) {
        use_known_stacks(helper);
    } else if (helper) {
        last_stack_forget(&helper->last);
        helper_state.previous = NULL;
        helper->walks_to_go = WALKS_OF_A_BUSY_THREAD;
    }
}

struct last_stack *helper_last_stack(void)
{
    return helper_state.helper && !helper_state.is_held ? &helper_state.helper->last : NULL;
}
