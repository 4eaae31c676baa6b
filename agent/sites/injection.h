/* Decides at which hits of a site to inject, and keeps the record of it. */
#pragma once

#include "agent.h"

/* Counts a hit of `site`, which is in scope. If it is one to inject at, records that and returns an
 * injection with a ticket. `allocator` is null for malloc. The chance's round is set here. */
struct injection injection_consider(struct table_site *site, const struct adapter *allocator,
                                    struct chance chance);

void injection_retract(struct injection injection);
