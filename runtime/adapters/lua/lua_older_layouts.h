/* The private structures of Lua 5.3 and 5.1, where they differ from those in lua_layout.h. */
#pragma once

#include "lua_layout.h"

enum {
    LUA53_WHITE_BITS = 3,
    LUA53_TAG_PROTOTYPE = 9, /* also in 5.1 */
    LUA53_CALL_IS_LUA = 1 << 1,
    LUA53_CALL_IN_HOOK = 1 << 2,
    LUA53_CALL_IS_FRESH = 1 << 3,
    LUA53_CALL_IS_TAIL = 1 << 5,
    LUA53_CALL_IN_FINALIZER = 1 << 8,
};

struct lua53_call {
    uintptr_t function, top;
    uintptr_t previous, next;
    uintptr_t unread_base, next_instruction;
    uint8_t unread[18];
    uint16_t status;
};

struct lua53_thread {
    uintptr_t next;
    uint8_t tag;
    uintptr_t top, global, call, unread_pc, stack_end, stack;
    uintptr_t unread_lists[3];
    uintptr_t handler;
    struct lua53_call base_call;
    uint8_t unread_hooks[40];
};

/* Its first four members are 5.4's. */
struct lua53_global {
    uintptr_t as_in_5_4[4];
    uintptr_t unread_sizes[6];
    uint32_t unread_seed;
    uint8_t current_white, unread_phase;
    uint8_t is_emergency, is_running;
    uintptr_t all_objects;
    uintptr_t unread_lists[7];
    uintptr_t to_finalize;
    uintptr_t unread_more[5];
    uintptr_t main_thread;
    uintptr_t unread_names[26];
    uintptr_t metatables[LUA_TAG_THREAD + 1];
};

struct lua53_prototype {
    uintptr_t next;
    uint8_t tag, unread_header[15];
    int32_t code_size, line_count, unread_counts[2], line_defined, last_line_defined;
    uintptr_t constants, code, prototypes, lines, locals, upvalues, cache, source, gray_list;
};

enum {
    LUA51_OPCODE_MASK = 0x3f,
    LUA51_OPCODE_CALL = 28,
    LUA51_OPCODE_TAIL_CALL = 29,
};

/* A thread keeps them in an array. */
struct lua51_call {
    uintptr_t base, function, top;
    uintptr_t next_instruction; /* the innermost call has it in its thread */
    int32_t unread_results, tail_calls;
};

struct lua51_thread {
    uintptr_t next;
    uint8_t tag;
    uintptr_t top, base, global, call, next_instruction, stack_end, stack, last_call, first_call;
    uint8_t unread[80];
    uintptr_t handler;
    uintptr_t unread_function;
};

struct lua51_global {
    uintptr_t unread_strings[2];
    lua_allocator *allocator;
    void *allocator_context;
    uint8_t current_white, phase;
    uintptr_t all_objects;
    uintptr_t unread_lists[8];
    size_t threshold, bytes;
    size_t unread_estimates[2];
    int32_t unread_pause, step_size;
    uintptr_t unread_registry[3];
    uintptr_t main_thread;
    uintptr_t unread_upvalues[5];
    uintptr_t metatables[LUA_TAG_THREAD + 1];
};

/* With two upvalues. `body` is a prototype unless it `is_c`. */
struct lua51_closure {
    uintptr_t next;
    uint8_t tag, marked, is_c, upvalue_count;
    uintptr_t gray_list, environment, body;
    struct lua_upvalue upvalues[2];
};

struct lua51_prototype {
    uintptr_t next;
    uint8_t tag;
    uintptr_t constants, code, prototypes, lines, locals, upvalues, source;
    int32_t unread_sizes[2], code_size, line_count, unread_counts[2];
    int32_t line_defined, last_line_defined;
    uintptr_t gray_list, unread_flags;
};

_Static_assert(sizeof(struct lua53_call) == 72 && sizeof(struct lua53_thread) == 208 &&
                   sizeof(struct lua53_prototype) == 120 &&
                   offsetof(struct lua53_global, main_thread) == 200,
               "the sizes in Lua 5.3's own build");
_Static_assert(sizeof(struct lua51_call) == 40 && sizeof(struct lua51_thread) == 184 &&
                   sizeof(struct lua51_prototype) == 120 &&
                   offsetof(struct lua51_global, main_thread) == 176,
               "the sizes in Lua 5.1's own build");
