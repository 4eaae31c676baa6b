/* The private structures of LuaJIT 2.1 with 64-bit references, as far as the adapter reads them. */
#pragma once

#include "runtime/adapters/lua/lua_runtime.h"

enum luajit_tag {
    LUAJIT_TAG_STRING = 4,
    LUAJIT_TAG_THREAD = 6,
    LUAJIT_TAG_PROTOTYPE = 7,
    LUAJIT_TAG_FUNCTION = 8,
    LUAJIT_TAG_CDATA = 10,
    LUAJIT_TAG_TABLE = 11,
    LUAJIT_TAG_USERDATA = 12,
};

enum {
    LUAJIT_ADDRESS_BITS = 47, /* of a value; the complement of its tag lies above them */
    LUAJIT_FINALIZING_PHASE = 5,
};

/* vmstate. A trace's number is not negative. */
enum luajit_activity {
    LUAJIT_IN_INTERPRETER = -1,
    LUAJIT_IN_C = -2,
    LUAJIT_LEAVING_TRACE = -4,
};

/* lua_State */
struct luajit_thread {
    uintptr_t next;
    uint8_t marked, tag, function_id, status;
    uintptr_t global, gray_list;
    uintptr_t base, top, stack_end, stack;
    uintptr_t unread_upvalues, unread_environment;
    uintptr_t entry; /* cframe, with flags in its low bits */
    uint32_t stack_size;
};

/* The start of global_State. */
struct luajit_global {
    lua_allocator *allocator;
    void *allocator_context;
    size_t bytes, threshold;
    uint8_t current_white, phase;
    uintptr_t all_objects;
    uintptr_t unread_lists[7];
    uint32_t step_size, unread_pause;
    uintptr_t unread_strings[9];
    int32_t activity;
    uintptr_t main_thread;
};

/* GCfuncC with two upvalues. A Lua function has the same head. */
struct luajit_function {
    uintptr_t next;
    uint8_t marked, tag;
    uint8_t id; /* one of those below, or else that of a built-in function */
    uint8_t upvalue_count;
    uintptr_t environment, gray_list;
    uintptr_t code; /* a Lua function's follows its prototype */
    uintptr_t c_function;
    uint64_t upvalues[2];
};

enum {
    LUAJIT_LUA_FUNCTION = 0,
    LUAJIT_C_FUNCTION = 1,
};

/* GCproto */
struct luajit_prototype {
    uintptr_t next;
    uint8_t marked, tag;
    uint32_t code_size;
    uintptr_t unread[6];
    uintptr_t chunk;
    uint32_t first_line, line_count;
    uintptr_t lines, unread_names[2];
};

/* GCstr. Its text follows. */
struct luajit_string {
    uintptr_t next;
    uint32_t unread[3], length;
};

_Static_assert(sizeof(struct luajit_thread) == 96 && sizeof(struct luajit_prototype) == 104 &&
                   offsetof(struct luajit_global, main_thread) == 192,
               "the sizes in LuaJIT's own build");

extern __attribute__((visibility("hidden"))) struct lua_runtime luajit;
extern const struct adapter luajit_adapter;
