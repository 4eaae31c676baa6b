/* Makes each call into an extension a chance to collect. An object that the extension has kept
 * badly is then gone just before it is used, however long ago the program dropped it, and also if
 * the extension never allocates. A runtime must allow for a collection there, since any extension
 * function may begin with an allocation. */
#pragma once

#include "adapter.h"
#include "thunks.h"

/* Returns what to register in place of `function`: a thunk under `gc` if the function is an
 * extension's and thunks are left, else `function` itself. One function always gets one thunk.
 * The caller holds the runtime's own lock. */
void *entry_point_wrap(const struct adapter *adapter, void *function, thunk_hook *hook);
