/* Makes each call into an extension a chance to collect. An object that the extension has kept
 * badly is then gone just before it is used, however long ago the program dropped it, and also if
 * the extension never allocates. A runtime must allow for a collection there, since any extension
 * function may begin with an allocation.
 *
 * The runtime is given a thunk in place of the function. The thunk calls a handler, and then jumps
 * to the function with its arguments untouched. */
#pragma once

#include "adapter.h"

/* To an unwinder, `site` is a call made by the function's first instruction. */
typedef void entry_handler(const struct call_site *site);

/* Returns what to register in place of `function`: a thunk under `gc` if the function is an
 * extension's and thunks are left, else `function` itself. One function always gets one thunk.
 * The caller holds the runtime's own lock. */
void *entry_point_wrap(const struct adapter *adapter, void *function, entry_handler *handler);

/* The function behind a thunk. Any other address is returned as it is. Async-signal-safe. */
uintptr_t entry_point_unwrap(uintptr_t address);

/* Where the function will return to. */
uintptr_t entry_point_caller(const struct call_site *site);
