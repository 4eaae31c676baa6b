/* Whether and how a run failed, and the finding that it makes. */
#pragma once

#include "stress.h"

/* Whether a run ended otherwise than the usual one. An interrupted run has not failed. */
bool failure_happened(const struct stress *stress, const struct run *run);

/* "exited with status 1". Free it with g_free. */
char *failure_ending(const struct stress *stress, const struct run *run);

/* The signal that the run crashed with, in any of its processes, or 0. */
int failure_signal(const struct stress *stress, const struct run *run);

/* Whether a suppression matches the stack of the run's crash. */
bool failure_is_suppressed(struct stress *stress, const struct run *run);

/* Adds a failed run and all its injections to the results, as a finding. */
void failure_add_finding(struct stress *stress, struct run *run);
