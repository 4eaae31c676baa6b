/* Finds out whether the injections of a failed run were the cause, and which of them. */
#pragma once

#include "cli/stress/stress.h"

enum blame_verdict {
    BLAME_CONFIRMED,
    BLAME_LIKELY,           /* it still needs the proof of a lost object, or blame_confirm */
    BLAME_NOT_REPEATED,     /* the same injections did not make it fail again, or not every time */
    BLAME_NEEDS_MANY,       /* more than MINIMISE_MAX_NEEDED together */
    BLAME_FAILS_UNSTRESSED, /* it also failed without any */
    BLAME_STOPPED,          /* by Ctrl-C, or because a run could not start */
};

struct blame {
    enum blame_verdict verdict;
    /* The last run that confirmed it, or the one that failed without injections. The caller frees
     * it. */
    struct run *evidence;
};

/* Shrinks `injections` and confirms the rest. A greater `patience`, from 1, repeats each run more
 * often, for a failure that the injections cause only at times. */
struct blame blame_injections(const struct stress *stress, const GArray *injections,
                              unsigned patience);

/* Makes the runs that a likely cause still lacks. It takes over the evidence. */
struct blame blame_confirm(const struct stress *stress, struct blame likely);

static inline bool blame_has_cause(struct blame blame)
{
    return blame.verdict == BLAME_CONFIRMED || blame.verdict == BLAME_LIKELY;
}
