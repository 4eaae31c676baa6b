/* Brings an adapter's interposers the calls that the loader never binds: those inside a program
 * that has the runtime linked in, and those inside a library that binds its own functions, as all
 * of Ubuntu's do. It puts a detour (detour.h) on each of the runtime's hooked functions. */
#pragma once

#include "exports.h"

/* Does so if the adapter's `inner_calls` ask for it. `runtime` may not be relocated yet, and no
 * thread may have entered it. Returns null, or a note on what may still go unseen. */
const char *inner_calls_hook(const struct adapter *adapter, const struct dynamic_table *runtime);

/* Whether a module's identity is the same after that. Without a build id, it is a hash of the code
 * as it is when the module is first looked at. */
bool inner_calls_leave_identity(const struct dynamic_table *runtime);
