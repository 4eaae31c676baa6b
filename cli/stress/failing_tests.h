/* --ignore-failing: judges a run by which tests its framework reports as failed. */
#pragma once

#include "stress.h"

/* Whether the run has reported failed tests, of which none counts. Never without the flag. */
bool failing_tests_excuse(const struct stress *stress, const struct run *run);

/* From now on, only the tests that have failed in this run count; for null, all that are not left
 * out. So another that is flaky cannot mislead the search. */
void failing_tests_focus(struct stress *stress, const struct run *run);

/* Takes a run that has failed without stress. With the flag, leaves its failed tests out from now
 * on, and returns whether any was new. Without it, names them and the flag. */
bool failing_tests_learn(struct stress *stress, const struct run *run);

/* The first test that has failed in this run and is not left out, or null. */
const char *failing_tests_first(const struct stress *stress, const struct run *run);
