/* Runs the command once per allocation to fail, several at a time, and confirms what breaks. */
#pragma once

#include "oom_leaks.h"

/* What the results do not tell. */
struct oom_leftovers {
    guint not_reached, past_budget; /* sites that got no outcome */
    guint searched, unsearched;     /* for leaks, of the runs that exited */
};

/* Tries each struct listed_injection of `targets`, whose sites are in the results, and notes the
 * outcomes and findings there. Returns false, after saying why, if a run could not start or the
 * seen list could not be saved. `leaks` is null unless they count. */
bool oom_trials_run(struct stress *stress, const GArray *targets, unsigned jobs,
                    const struct oom_leaks *leaks, struct oom_leftovers *leftovers);
