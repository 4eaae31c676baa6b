/* Stands in front of each Lua state's allocator. */
#pragma once

#include "lua_layout.h"
#include "runtime/adapters/adapter.h"

/* Wraps the allocator of a state that the calling thread is in. */
void lua_heap_wrap(struct lua_global *global);

/* The state whose allocation the calling thread reported last. */
const struct lua_global *lua_heap_allocating_state(void);

/* Counts the calling thread's calls of wrapped allocators. */
unsigned lua_heap_calls(void);
