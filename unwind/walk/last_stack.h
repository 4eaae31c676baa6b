/* Tier 1: a thread remembers its last stack, and walks only the frames that are new. */
#pragma once

#include "capture.h"
#include "thread_stack.h"
#include "unwind/cfi/rule.h"

/* Kept frames have the indexes from `innermost` to OUTERMOST, so their pcs lie in backtrace order.
 * The index on either side of them is a sentinel. */
enum {
    OUTERMOST = CAPTURE_REMEMBERED_DEPTH,
    BEYOND = OUTERMOST + 1
};

/* Where a kept frame saved a frame pointer that an outer frame's rule then used. */
struct saved_fp {
    size_t frame;
    const uintptr_t *slot;
    uintptr_t value;
};

/* The outermost of a run of kept frames in a module that can be unloaded. */
struct transient_use {
    uint32_t frame;
    uint32_t module;
};

/* A frame that the present walk has passed, before it is spliced onto the kept ones. */
struct new_frame {
    uintptr_t sp, pc;
    struct rule rule;
    uint64_t key; /* found while the walk waits for its next load */
};

/* Start with it zeroed, set `range`, and forget. */
struct last_stack {
    struct stack_range range;       /* the thread's own stack */
    struct isolated_series *series; /* for learning, or null; whoever updates ends it */
    size_t innermost;
    size_t saved_fp_count, transient_count;
    uintptr_t sp[BEYOND + 1];
    uintptr_t pc[BEYOND + 1];
    uint64_t hash[BEYOND + 1];       /* of this frame and all outer ones */
    uintptr_t needed_fp[BEYOND + 1]; /* the frame pointer that outer rules used, or 0 */
    uint16_t module[BEYOND + 1];
    uint16_t gap_words[BEYOND + 1]; /* with a link register: of the rule that led to this frame */
    struct saved_fp saved_fps[CAPTURE_REMEMBERED_DEPTH];
    struct transient_use transients[CAPTURE_REMEMBERED_DEPTH];
    struct new_frame new_frames[CAPTURE_REMEMBERED_DEPTH];
};

void last_stack_forget(struct last_stack *last);

/* Makes the kept stack the present one. Fails unless that lies on the thread's own stack, has only
 * simple rules, is at most CAPTURE_REMEMBERED_DEPTH deep and is complete. */
bool last_stack_update(struct last_stack *last, const struct call *call);

/* Where a kept frame's pc was read. The innermost one's came from the call instead. */
static inline const uintptr_t *last_stack_slot(const struct last_stack *last, size_t frame)
{
    return (const uintptr_t *)last->sp[frame] - 1 -
           (HAS_LINK_REGISTER ? last->gap_words[frame] : 0);
}

/* Lists all the kept frames, right after an update. */
void last_stack_list(const struct last_stack *last, struct shake_frame *frames);

/* For tests: the invariant that is broken, or null. */
const char *last_stack_check(const struct last_stack *last);

static inline size_t last_stack_depth(const struct last_stack *last)
{
    return BEYOND - last->innermost;
}
