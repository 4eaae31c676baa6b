/* Stands in front of each Lua state's allocator, and passes its calls to the runtime's `serve`. */
#pragma once

#include "lua_runtime.h"
#include "runtime/adapters/blocks.h"
#include "runtime/adapters/object_terms.h"
#include "unwind/base/thread_blocks.h"

/* A block that Lua has been given, and has yet to fill in. */
struct lua_block {
    uintptr_t address;
    size_t bytes;
};

/* A program may keep an allocator that it got from lua_getallocf, so `real` never changes. */
struct lua_state {
    lua_allocator *_Atomic real;
    lua_allocator *wrapper;
    _Atomic uintptr_t global; /* 0 while the slot is free */
    const struct lua_runtime *runtime;
    uintptr_t main_thread;
    struct lua_progress {
        struct injection injection; /* the latest */
        /* Of lua_heap.c. */
        uintptr_t retrying_caller; /* luaM_malloc_, or 0 if that is not known */
        bool is_retrying;
        /* Of lua_paced_heap.c. */
        bool is_closing, is_demanded, needs_another_cycle;
        uint32_t step_size; /* the program's own, while a cycle is demanded */
        struct lua_block newest;
        enum object_role newest_role;
    } now;
};

/* One call of an allocator. */
struct lua_request {
    const struct lua_state *state;
    void *context;
    void *block; /* the old one, and then the new one */
    size_t old_size, new_size;
};

/* What the calling thread did last. */
extern __attribute__((visibility("hidden"))) THREAD_LOCAL struct lua_activity {
    const struct lua_state *state; /* whose allocation it reported */
    unsigned calls;                /* of wrapped allocators */
    bool is_finalizing;            /* from a forced cycle until it is seen to be over */
} lua_activity;

/* Until the first injection, the program must behave as it does alone. */
extern __attribute__((visibility("hidden"))) _Atomic bool lua_is_poisoning;

/* Wraps the allocator of a state that the calling thread is in. Returns null if there are too many.
 */
struct lua_state *lua_state_wrap(const struct lua_runtime *runtime, uintptr_t global);

/* The state of a thread, which is wrapped if it is new; or null. */
struct lua_state *lua_state_of(const struct lua_runtime *runtime, uintptr_t thread);

void lua_state_forget(struct lua_state *state);

static inline lua_allocator **lua_state_allocator(const struct lua_state *state)
{
    return &LUA_MEMBER(lua_allocator *, state->global, state->runtime->shape.allocator);
}

/* LuaJIT's own allocator calls neither malloc nor free, and unmaps all its memory with the state.
 */
static inline bool lua_state_has_own_heap(const struct lua_state *state)
{
    return state->runtime->shape.version == LUA_JIT &&
           adapter_module_holds(state->runtime->module, (uintptr_t)state->real);
}

/* Calls the real allocator, for a block that is the adapter's. */
void *lua_state_allocate(const struct lua_state *state, size_t bytes);

/* Passes a `struct lua_request` to the real allocator. */
void lua_request_perform(void *request);

static inline struct block_request lua_request_passed_on(struct lua_request *request)
{
    return (struct block_request){lua_request_perform, request, &request->block, request->new_size};
}

/* Performs a request to free a block, which is poisoned first. If a forced collection frees it and
 * the allocator passes it to free(), it is held back there. */
void lua_request_free(struct lua_request *request, const struct call *call, bool is_forced);

static inline void lua_set_finalizing(bool on)
{
    lua_activity.is_finalizing = on;
    adapter_poison_frees(on);
}
