/* The heap of Lua 5.1 and of LuaJIT. They have no emergency collection, and do not tell their
 * allocator what a block is for. */
#pragma once

#include "lua_states.h"

/* Where such a runtime keeps what paces its collector, and how its objects look. */
struct lua_pacing {
    size_t threshold, bytes, step_size, phase, current_white, all_objects; /* in the global state */
    size_t stopped_threshold;                                              /* or any greater one */
    uint8_t finalizing_phase;
    size_t stack;                     /* in a thread; only for lua_state_has_own_heap */
    size_t marked;                    /* in every object */
    size_t string_length;             /* 32 bits of it */
    uint8_t prototype_tag, cdata_tag; /* 0 is none */
    uint8_t userdata_tag;

    /* Whether the allocations that the state makes now are sites under `gc`. Null means always. */
    bool (*is_interpreting)(uintptr_t global);
    /* Null for a kind of object that cannot be lost. */
    const char *(*type_name)(unsigned tag);
    /* Fills in a C closure with two upvalues, which are objects or 0. Its `next` is left alone. */
    size_t pair_bytes;
    void (*fill_pair)(void *pair, uintptr_t first, uintptr_t second);
    /* A slot that the collector marks in its atomic step, and that nothing else reads; or null. */
    uintptr_t *(*spare_root)(uintptr_t global);
};

/* That of struct lua_runtime. */
void *lua_paced_serve(struct lua_state *state, const struct call *call,
                      struct lua_request *request);

/* These two are for the state whose allocation the calling thread reported last. */
bool lua_paced_may_collect(void);
size_t lua_paced_bytes(void);

/* Reports the call of a function of the C API that begins by giving the collector its turn. If it
 * `makes_bytes`, C may get a pointer into its object. */
void lua_paced_offer(struct lua_state *state, const struct call *call, uintptr_t thread,
                     bool makes_bytes);

/* Takes back what a demanded cycle has changed, before the program can see it. */
void lua_paced_restore(struct lua_state *state);

/* Whether the sweep that is under way will free the object. */
bool lua_paced_is_dead(const struct lua_state *state, uintptr_t object);
