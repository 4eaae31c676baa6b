/* A Lua in this process. LuaJIT's adapter has one too, and shares what it has in common with 5.1.
 */
#pragma once

#include "lua_layout.h"
#include "runtime/adapters/adapter.h"

enum lua_version {
    LUA_5_1,
    LUA_5_3,
    LUA_5_4,
    LUA_JIT,
};

/* Offsets and sizes that every version has. */
struct lua_shape {
    enum lua_version version;
    size_t extra_space; /* precedes a thread in its block */
    size_t thread_bytes;
    size_t tag; /* in every object */
    uint8_t thread_tag;
    size_t global, handler;        /* in a thread */
    size_t outer_handler;          /* in a handler */
    size_t allocator, main_thread; /* in the global state */
};

struct lua_state;
struct lua_request;

struct lua_runtime {
    const struct adapter *adapter;
    const struct module *module;
    struct lua_shape shape;
    /* Stands in for the allocator of a state. */
    void *(*serve)(struct lua_state *state, const struct call *call, struct lua_request *request);
    const struct lua_pacing *pacing; /* see lua_paced_heap.h; null since 5.3 */

    /* A program that has Lua linked in may export none of it; then these are null. */
    int (*get_stack)(const void *thread, int level, uintptr_t *debug);
    int (*get_info)(const void *thread, const char *what, uintptr_t *debug);
    int (*control_collector)(uintptr_t thread, int option, int argument);
    _Atomic size_t debug_words; /* the size of a lua_Debug, once it has been measured */
};

extern __attribute__((visibility("hidden"))) struct lua_runtime lua;
extern const struct adapter lua_adapter;

/* A member of one of Lua's structures, whose place depends on the version. */
#define LUA_MEMBER(type, base, offset) (*(type *)((uintptr_t)(base) + (offset)))
