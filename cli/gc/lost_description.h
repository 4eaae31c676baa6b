/* Puts what the agent has recorded of a lost object into words. */
#pragma once

#include "lost_object.h"

/* `failing` has watched the site, and `cured` has kept it. Returns false if no object of the site
 * met a fate. */
bool lost_describe(const struct stress *stress, const struct run *failing, const struct run *cured,
                   uint64_t site, struct lost_object *lost);
