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

/* Call it after an emergency collection. */
void lua_objects_survey(const struct lua_global *global);

void lua_name_holder(uintptr_t block, bool is_object, uintptr_t lost, struct holder *holder);
