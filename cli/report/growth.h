/* Compares two results, such as two snapshots, or runs before and after a change. */
#pragma once

#include "cli/results/site_weight.h"

/* The stacks of `after` that weigh more than they did `before`, the one that grew most first. Each
 * count is the increase, or 0. `*summary` gets a sentence on the whole, to be freed with g_free. */
struct results *growth_between(const struct results *before, const struct results *after,
                               enum site_weight weight, char **summary);
