/* Tells correct handling of a failed allocation from a bug. */
#pragma once

#include "cli/stress/stress.h"

/* SITE_PASSED, SITE_ERROR_EXIT, SITE_ABORTED, or SITE_FAILED for a crash or a hang.
 * An interrupted run is SITE_UNTESTED. */
enum site_outcome oom_ending_judge(const struct stress *stress, const struct run *run);
