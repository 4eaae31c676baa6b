/* The Lua in this process. */
#pragma once

#include "lua_layout.h"
#include "runtime/adapters/adapter.h"

/* A program that has Lua linked in may export none of it; then the functions are null. */
struct lua_runtime {
    const struct module *module;
    int (*get_stack)(const struct lua_thread *thread, int level, uintptr_t *debug);
    int (*get_info)(const struct lua_thread *thread, const char *what, uintptr_t *debug);
};

extern __attribute__((visibility("hidden"))) struct lua_runtime lua;
extern const struct adapter lua_adapter;
