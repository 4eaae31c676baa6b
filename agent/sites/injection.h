/* Decides at which hits of a site to inject, and keeps the record of it. */
#pragma once

#include "workspace.h"

/* Counts a hit of `site`, which is in scope. If it is one to inject at, records that and returns an
 * injection with a ticket. `allocator` is null for malloc. The chance's round is set here. The
 * workspace may get the native frames of `call`. */
struct injection injection_consider(struct table_site *site, const struct adapter *allocator,
                                    struct chance chance, struct workspace *workspace,
                                    const struct call *call);

void injection_retract(struct injection injection);
