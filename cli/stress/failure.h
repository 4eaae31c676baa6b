/* Whether and how a run failed, and the finding that it makes. */
#pragma once

#include "stress.h"

/* Whether a run ended otherwise than the usual one. An interrupted run has not failed. */
bool failure_is_visible(const struct stress *stress, const struct run *run);

/* The same, or else it has touched freed memory while that counts. */
bool failure_happened(const struct stress *stress, const struct run *run);

/* "exited with status 1". Free it with g_free. */
char *failure_ending(const struct stress *stress, const struct run *run);

/* The signal that the run crashed with, in any of its processes, or 0. */
int failure_signal(const struct stress *stress, const struct run *run);

/* Where that happened, if it is known. */
struct result_stack failure_crash_stack(const struct stress *stress, const struct run *run);

/* Whether a suppression matches the stack of the run's crash, of a sanitizer's report, or of its
 * touch of freed memory. */
bool failure_is_suppressed(struct stress *stress, const struct run *run);

/* Adds a failed run and all its injections to the results, as a finding. `lost` may be null. */
void failure_add_finding(struct stress *stress, struct run *run, const struct result_lost *lost);

/* The same for a finding that lacks only its injections, its test and its replays. */
void failure_add_described(struct stress *stress, struct run *run, struct result_finding finding);

/* Names one of the run's stacks. It lasts as long as the results. */
struct result_stack failure_stack(const struct stress *stress, const struct run *run,
                                  table_ref stack);
