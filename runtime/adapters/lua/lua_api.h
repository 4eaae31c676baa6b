/* The functions of Lua's C API that the adapters call, and those that they hook. */
#pragma once

#include "lua_runtime.h"

/* Finds the functions in `runtime->module`, and hooks those that this run needs. Returns false if a
 * state could not be found without one that is missing. */
bool lua_api_connect(struct lua_runtime *runtime);

/* Copies the name that Lua's debug interface gives the innermost function of `thread`, which may be
 * a copy. It reads the caller's bytecode directly. */
void lua_api_name_function(struct lua_runtime *runtime, const void *thread,
                           struct managed_name *name);
