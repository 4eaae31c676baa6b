/* Each thread's helper: what it remembers of its stacks. */
#include "helper.h"

#include "private_call.h"

#include <string.h>

/* Known stacks cost memory, and time when the forecast fails. So a thread has to show that it is
 * busy before it gets them, and does without for a while when it keeps meeting new stacks. */
enum {
    WALKS_OF_A_BUSY_THREAD = 16384,
    WALKS_OF_A_PAUSE = 128,
    MOST_DOUBT = 16,   /* a miss adds 1, */
    DOUBT_PER_HIT = 4, /* and a run of hits takes away this much */
};

struct helper {
    struct known_stacks *known; /* they stay with the helper, for its next owner */
    bool known_are_own;
    size_t walks_to_go; /* until they are used */
    const struct known_stack *last_added;
    int doubt;
    struct last_stack last;
};

THREAD_LOCAL struct helper_state helper_state;

__attribute__((cold, noinline)) static struct helper *claim_for_thread(void)
{
    static struct thread_pool pool = {.block_size = sizeof(struct helper)};
    static THREAD_LOCAL struct thread_claim claim;
    struct helper *helper = private_library ? thread_pool_claim(&pool, &claim) : NULL;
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
    helper->doubt = 0;
    helper_state.previous = known_stacks_at(helper->known, 0);
}

static void remember(struct helper *helper, const struct call_site *site)
{
    struct known_stack *previous = helper_state.previous;
    if (!previous) {
        if (--helper->walks_to_go == 0)
            use_known_stacks(helper);
        return;
    }
    helper->doubt += previous == helper->last_added ? 1 : -DOUBT_PER_HIT;
    helper->doubt = helper->doubt < 0 ? 0 : helper->doubt;
    helper->walks_to_go = WALKS_OF_A_PAUSE;
    helper->last_added = helper_state.previous =
        helper->doubt < MOST_DOUBT ? known_stack_add(previous, &helper->last, site) : NULL;
}

struct stack_summary helper_walk(const struct call_site *site, void **pcs, uint32_t max)
{
    struct stack_summary summary = {.end = SHAKE_END_COMPLETE};
    if (!helper_hold())
        return summary;
    struct helper *helper = LIKELY(helper_state.helper) ? helper_state.helper : claim_for_thread();
    if (LIKELY(helper) && LIKELY(last_stack_update(&helper->last, site))) {
        const struct last_stack *last = &helper->last;
        summary.id = last->hash[last->innermost];
        summary.depth = (uint32_t)last_stack_depth(last);
        if (max)
            memcpy(pcs, &last->pc[last->innermost],
                   (summary.depth < max ? summary.depth : max) * sizeof *pcs);
        remember(helper, site);
    }
    helper_release();
    return summary;
}

uint32_t helper_list(const struct call_site *site, struct shake_frame *frames, uint32_t max)
{
    struct helper *helper = helper_state.helper;
    if (!helper || !helper_hold())
        return 0;
    uint32_t depth = 0;
    if (last_stack_update(&helper->last, site) && last_stack_depth(&helper->last) <= max) {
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
