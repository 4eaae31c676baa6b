/* Tells correct handling of a failed allocation from a bug. */
#pragma once

#include "cli/stress/stress.h"

/* SITE_PASSED, SITE_ERROR_EXIT, SITE_ABORTED, or SITE_FAILED for a crash, a hang, a sanitizer's
 * report or, if that counts, other output. An interrupted run is SITE_UNTESTED. */
enum site_outcome oom_ending_judge(const struct stress *stress, const struct run *run);

/* Whether the run has exited 0, but printed something else than the usual one. */
bool oom_ending_has_other_output(const struct stress *stress, const struct run *run);
