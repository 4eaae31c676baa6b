/* The heap of Lua 5.3 and 5.4, which tell their allocator what each block is for. */
#pragma once

#include "lua_states.h"

/* That of struct lua_runtime. */
void *lua_heap_serve(struct lua_state *state, const struct call *call, struct lua_request *request);

/* These two are for the state whose allocation the calling thread reported last. */
bool lua_heap_may_collect(void);
size_t lua_heap_bytes(void);
