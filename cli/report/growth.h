/* Compares two results, such as two snapshots, or runs before and after a change. */
#pragma once

#include "cli/results/site_weight.h"

/* The stacks of `after` that weigh more than they did `before`, the one that grew most first. Each
 * count is the increase, or 0. `*summary` gets a sentence on the whole, to be freed with g_free.
 *
 * With `declines`, the results have every stack that has changed by any weight, in no order, and no
 * totals. `*declines` then gets a struct result_site for each of their sites, with the decreases.
 */
struct results *growth_between(const struct results *before, const struct results *after,
                               enum site_weight weight, char **summary, GArray **declines);
