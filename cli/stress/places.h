/* The items of --only that name code and not a site, FUNCTION and FILE:LINE. They outlive a
 * rebuild. */
#pragma once

#include "stress.h"

/* Whether an item of --only is one. What could be a mistyped site id is not. */
bool place_is_meant(const char *item);

/* Appends each site in scope of the usual run whose stack has a frame at one of `places`. */
void places_choose_sites(const struct stress *stress, const GPtrArray *places, GArray *injections);

/* The places of the injections' sites, which must be in the results; or null if one has none. */
GPtrArray *places_of(const struct stress *stress, const GArray *injections);
