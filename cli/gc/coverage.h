/* Which of the user's extensions were stressed, and which of their entry points. */
#pragma once

#include "cli/stress/stress.h"

/* Fills the results' `extensions`, once their sites have their counts of injections. Returns a
 * clause for the summary, to be freed with g_free; or null if the runtime has no extensions. */
char *coverage_measure(const struct stress *stress);
