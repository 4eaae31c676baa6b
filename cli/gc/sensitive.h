/* Tells a bug from a test that watches the collector, and so fails after any extra collection. */
#pragma once

#include "cli/stress/stress.h"

/* `evidence` has failed with just the blamed injections, and native code is not known to have kept
 * what they freed. If it did not crash, and each injection is in a test that reads the counters,
 * this lists that test in the results, appends the sites to do without to `excluded`, and returns
 * true. */
bool sensitivity_explains(struct stress *stress, const struct run *evidence, GArray *excluded);
