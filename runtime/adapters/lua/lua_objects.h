/* Tracks the objects of Lua 5.3 and 5.4, for objects.h. */
#pragma once

#include "lua_states.h"

void lua_object_made(const struct call *call, const struct lua_state *state, struct lua_block block,
                     enum lua_tag tag);

/* Gives the next sweep something to free, so that it is seen before any finalizer runs. */
void lua_objects_add_garbage(const struct lua_state *state);

/* Call it in the sweep of a forced collection. */
void lua_objects_survey(const struct lua_state *state);

/* As its users call it, or null for a kind of object that C code cannot point to. Any version. */
const char *lua_type_name(unsigned tag);

/* That of struct adapter, for any version but LuaJIT. */
bool lua_name_holder(uintptr_t block, bool is_object, uintptr_t lost, struct holder *holder);
