/* Tracks Lua's objects, for objects.h. */
#pragma once

#include "lua_layout.h"
#include "runtime/adapters/adapter.h"

/* The memory of an object that Lua has yet to fill in. */
struct lua_block {
    uintptr_t address;
    size_t bytes;
    enum lua_tag tag;
};

/* `allocate` is the state's real allocator. */
void lua_object_made(const struct call *call, struct lua_global *global, lua_allocator *allocate,
                     struct lua_block block);

/* Gives the next sweep something to free, so that it is seen before any finalizer runs. */
void lua_objects_add_garbage(struct lua_global *global, lua_allocator *allocate);

/* Call it in the sweep of a forced collection. */
void lua_objects_survey(const struct lua_global *global);

bool lua_name_holder(uintptr_t block, bool is_object, uintptr_t lost, struct holder *holder);
