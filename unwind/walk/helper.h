/* Each thread's helper: what it remembers of its stacks, which makes most captures quick.
 *
 * A capture first asks for the foretold stack, and then, if need be, for a walk of the
 * new frames. */
#pragma once

#include "known_stacks.h"
#include "unwind/base/thread_blocks.h"

#include <stdatomic.h>

struct helper_state {
    bool is_held;
    uint32_t hits;                /* since the last pause */
    struct known_stack *previous; /* null while the thread uses no known stacks */
    struct helper *helper;
};

extern __attribute__((visibility("hidden"))) THREAD_LOCAL struct helper_state helper_state;

/* Fails in a signal handler that has interrupted a capture. */
static inline bool helper_hold(void)
{
    if (UNLIKELY(helper_state.is_held))
        return false;
    helper_state.is_held = true;
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

static inline void helper_release(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    helper_state.is_held = false;
}

/* The present stack if it was foretold, else null. Call helper_release when done with it.
 * This is the whole of most captures, so it is inlined. */
ALWAYS_INLINE const struct known_stack *helper_foretell(const struct call *call)
{
    if (!helper_hold())
        return NULL;
    if (LIKELY(helper_state.previous)) {
        struct known_stack *stack = known_stack_move(
            helper_state.previous, *successor_for(&helper_state.previous->successors, call));
        if (LIKELY(known_stack_is_intact(stack, call) && known_stack_modules_are_loaded(stack))) {
            helper_state.hits++;
            helper_state.previous = stack;
            return stack;
        }
    }
    helper_release();
    return NULL;
}

/* Summarises the stack and stores up to `max` of its return addresses. The depth is 0 where
 * rule_walk fails, or if another capture has been interrupted. */
struct stack_summary helper_walk(const struct call *call, void **pcs, uint32_t max);

/* Lists the stack's frames and returns their number. It is 0 where last_stack_update fails, and if
 * there are more than `max`. */
uint32_t helper_list(const struct call *call, struct shake_frame *frames, uint32_t max);

/* For tests and benchmarks. On, it gives the thread its known stacks without a wait. Off, it makes
 * the thread's next capture walk every frame by tier 2. */
void helper_use_tier_1(bool on);

/* For tests: the calling thread's last stack. Null before the thread's first capture, and in a
 * signal handler that interrupted one. */
struct last_stack *helper_last_stack(void);
