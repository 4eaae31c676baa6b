/* The private structures of Lua 5.4.4 and later 5.4 releases, as far as the adapter reads them.
 * Pointers into Lua's heap are integers, since a dump must check each before it follows it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef void *lua_allocator(void *context, void *block, size_t old_size, size_t new_size);

enum lua_tag {
    LUA_TAG_NIL = 0,
    LUA_TAG_STRING = 4, /* the first kind of object */
    LUA_TAG_TABLE = 5,
    LUA_TAG_FUNCTION = 6,
    LUA_TAG_USERDATA = 7,
    LUA_TAG_THREAD = 8,
    LUA_TAG_PROTOTYPE = 10, /* the last */
    LUA_TAG_LONG_STRING = 20,
    LUA_TAG_C_CLOSURE = 38,
    LUA_TAG_COLLECTABLE = 64, /* a bit that only a value has */
    LUA_TAG_LUA_CLOSURE = 70,
};

enum {
    LUA_EXTRA_SPACE = 8,         /* precedes a thread in its block */
    LUA_CLOSURE_BODY = 24,       /* where a closure has its prototype or C function */
    LUA_FIRST_STACK_BYTES = 720, /* a new thread's first allocation */
    LUA_STOPPED_INTERNALLY = 2,  /* GCSTPGC */
    LUA_WHITE_BITS = 3 << 3,
    LUA_LINE_IS_ABSOLUTE = -128, /* ABSLINEINFO */
    LUA_MAX_RELATIVE_LINES = 128,
};

/* TValue */
struct lua_value {
    uintptr_t value;
    uint8_t tag, rest_of_tag[3]; /* which a copy needs before 5.4 */
};

/* TString. Its text follows. */
struct lua_string {
    uintptr_t next;
    uint8_t tag, unread[2];
    uint8_t short_length;
    size_t long_length;
};

/* A TValue as the adapter writes one. Before 5.4, the tag is an int. */
struct lua_upvalue {
    uintptr_t value;
    uint32_t tag;
};

/* CClosure, with two upvalues. Every object starts with its first three members. */
struct lua_c_closure {
    uintptr_t next;
    uint8_t tag, marked, upvalue_count;
    uintptr_t gray_list, function;
    struct lua_upvalue upvalues[2];
};

enum lua_call_status {
    LUA_CALL_IS_C = 1 << 1,
    LUA_CALL_IS_FRESH = 1 << 2, /* luaV_execute was called for it */
    LUA_CALL_IN_HOOK = 1 << 3,
    LUA_CALL_IS_TAIL = 1 << 5,
    LUA_CALL_IN_FINALIZER = 1 << 7,
};

/* CallInfo */
struct lua_call {
    uintptr_t function, top;
    uintptr_t previous, next;
    uintptr_t next_instruction;
    uint8_t unread[22];
    uint16_t status;
};

/* lua_State */
struct lua_thread {
    uintptr_t next;
    uint8_t tag, marked, status;
    uintptr_t top, global, call, stack_end, stack;
    uintptr_t unread_lists[4];
    uintptr_t handler; /* errorJmp. It is on the native stack, and starts with the one before. */
    struct lua_call base_call;
    uint8_t unread_hooks[40];
};

/* The start of global_State, which follows the main thread in its block. */
struct lua_global {
    lua_allocator *allocator;
    void *allocator_context;
    ptrdiff_t paid_bytes, debt; /* their sum is the heap's size */
    size_t unread_estimate;
    size_t last_bad_major; /* lastatomic: the objects that it traversed, or 0 */
    uintptr_t unread_strings[2];
    struct lua_value registry, nil; /* `nil` becomes one when the state is complete */
    uint32_t unread_seed;
    uint8_t current_white, unread_phase;
    uint8_t is_generational; /* gckind */
    uint8_t no_emergency;    /* gcstopem */
    uint8_t unread_ratios[2];
    uint8_t stopped;       /* gcstp */
    uintptr_t all_objects; /* allgc */
    uintptr_t unread_lists[7];
    uintptr_t to_finalize; /* tobefnz */
    uintptr_t unread_more_lists[10];
    uintptr_t main_thread;
    uintptr_t unread_names[26];
    uintptr_t metatables[LUA_TAG_THREAD + 1]; /* mt */
};

/* Proto */
struct lua_prototype {
    uintptr_t next;
    uint8_t tag, unread_header[15];
    int32_t code_size, line_delta_count, unread_counts[2], absolute_line_count;
    int32_t line_defined, last_line_defined;
    uintptr_t constants, code, prototypes, upvalues, line_deltas, absolute_lines, locals, source;
    uintptr_t gray_list;
};

/* lua_Debug is public, but its size depends on LUA_IDSIZE. It is an array of words here, whose last
 * one is the call that it describes. */
enum {
    LUA_DEBUG_NAME = 1
};

_Static_assert(sizeof(struct lua_call) == 64 && sizeof(struct lua_thread) == 200 &&
                   sizeof(struct lua_prototype) == 128 &&
                   offsetof(struct lua_global, main_thread) == 264,
               "the sizes in Lua's own build");
