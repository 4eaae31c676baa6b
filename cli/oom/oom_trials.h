/* Runs the command once per allocation to fail, several at a time, and confirms what breaks. */
#pragma once

#include "cli/stress/stress.h"

/* Sites that got no outcome. */
struct oom_leftovers {
    guint not_reached;
    guint past_budget;
};

/* Tries each struct listed_injection of `targets`, whose sites are in the results, and notes the
 * outcomes and findings there. Returns false, after saying why, if a run could not start or the
 * seen list could not be saved. */
bool oom_trials_run(struct stress *stress, const GArray *targets, unsigned jobs,
                    struct oom_leftovers *leftovers);
