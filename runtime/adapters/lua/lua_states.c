/* Gives each state a slot, and a wrapper that leads to it. */
#include "lua_states.h"

#include "lua_threads.h"
#include "runtime/adapters/guarded_pages.h"

#include <stdatomic.h>
#include <string.h>

enum {
    MAX_STATES = 256 /* at one time; see WRAPPERS */
};

static struct lua_state states[MAX_STATES];

THREAD_LOCAL struct lua_activity lua_activity;
_Atomic bool lua_is_poisoning;

void lua_request_perform(void *argument)
{
    struct lua_request *request = argument;
    request->block = request->state->real(request->context, request->block, request->old_size,
                                          request->new_size);
}

void *lua_state_allocate(const struct lua_state *state, size_t bytes)
{
    void *context = *(void **)(lua_state_allocator(state) + 1);
    struct lua_request request = {state, context, NULL, 0, bytes};
    adapter_unobserved(lua_request_perform, &request); /* or else it would be a holder */
    return request.block;
}

void lua_request_free(struct lua_request *request, const struct call *call, bool is_forced)
{
    /* Others who use the allocator may be on any thread, and may not know the size. */
    const struct lua_state *state = request->state;
    bool is_from_lua = adapter_module_holds(state->runtime->module, call->pc);
    bool is_from_host_wrapper = *lua_state_allocator(state) != state->wrapper;
    if (lua_is_poisoning && (is_from_lua || is_from_host_wrapper))
        memset(request->block, ADAPTER_POISON_BYTE, request->old_size);
    /* To hold back all garbage would fail a test that watches the process's size. */
    bool is_withheld =
        is_from_lua && (is_forced || (lua_is_poisoning && guarded_pages_hold(request->block)));
    if (is_withheld)
        adapter_poison_frees(true);
    block_release(lua_request_passed_on(request));
    if (is_withheld)
        adapter_poison_frees(lua_activity.is_finalizing);
}

static __attribute__((noinline)) void *serve(void *context, void *block, size_t old_size,
                                             size_t new_size, struct lua_state *state,
                                             const struct call *call)
{
    struct lua_request request = {state, context, block, old_size, new_size};
    bool is_last =
        !new_size && (uintptr_t)block + state->runtime->shape.extra_space == state->main_thread;
    if (state->global && is_last)
        lua_state_forget(state);
    if (!state->global) {
        block_release(lua_request_passed_on(&request));
        return request.block;
    }
    lua_activity.calls++;
    return state->runtime->serve(state, call, &request);
}

/* Hosts keep their own data in the allocator's context, so the function itself has to tell which
 * state it serves. These are numbered 0x00 to 0xff. */
/* clang-format off */
#define SIXTEEN(each, high)                                                                        \
    each(high##0) each(high##1) each(high##2) each(high##3) each(high##4) each(high##5)            \
    each(high##6) each(high##7) each(high##8) each(high##9) each(high##a) each(high##b)            \
    each(high##c) each(high##d) each(high##e) each(high##f)
#define WRAPPERS(each)                                                                             \
    SIXTEEN(each, 0x0) SIXTEEN(each, 0x1) SIXTEEN(each, 0x2) SIXTEEN(each, 0x3)                    \
    SIXTEEN(each, 0x4) SIXTEEN(each, 0x5) SIXTEEN(each, 0x6) SIXTEEN(each, 0x7)                    \
    SIXTEEN(each, 0x8) SIXTEEN(each, 0x9) SIXTEEN(each, 0xa) SIXTEEN(each, 0xb)                    \
    SIXTEEN(each, 0xc) SIXTEEN(each, 0xd) SIXTEEN(each, 0xe) SIXTEEN(each, 0xf)
/* clang-format on */
#define DEFINE_WRAPPER(slot)                                                                       \
    static void *wrapper_##slot(void *context, void *block, size_t old_size, size_t new_size)      \
    {                                                                                              \
        block = serve(context, block, old_size, new_size, &states[slot], THIS_CALL());             \
        __asm__ volatile("" ::: "memory"); /* no tail call: the callee reads this frame */         \
        return block;                                                                              \
    }
#define LIST_WRAPPER(slot) wrapper_##slot,

WRAPPERS(DEFINE_WRAPPER)
static lua_allocator *const wrappers[MAX_STATES] = {WRAPPERS(LIST_WRAPPER)};

static bool claim(struct lua_state *state, lua_allocator *real, uintptr_t global)
{
    lua_allocator *earlier = NULL;
    uintptr_t none = 0;
    return (atomic_compare_exchange_strong(&state->real, &earlier, real) || earlier == real) &&
           atomic_compare_exchange_strong(&state->global, &none, global);
}

struct lua_state *lua_state_wrap(const struct lua_runtime *runtime, uintptr_t global)
{
    lua_allocator **allocator = &LUA_MEMBER(lua_allocator *, global, runtime->shape.allocator);
    lua_allocator *real = *allocator;
    for (size_t slot = 0; slot < MAX_STATES; slot++) {
        if (real == wrappers[slot])
            real = states[slot].real;
        if (states[slot].global == global) /* lua_setallocf has replaced its wrapper */
            states[slot].global = 0;
    }
    for (size_t slot = 0; slot < MAX_STATES; slot++) {
        struct lua_state *state = &states[slot];
        if (!claim(state, real, global))
            continue;
        state->runtime = runtime;
        state->main_thread = LUA_MEMBER(uintptr_t, global, runtime->shape.main_thread);
        state->now = (struct lua_progress){0};
        lua_threads_add(runtime, state->main_thread);
        *allocator = state->wrapper = wrappers[slot];
        return state;
    }
    return NULL;
}

struct lua_state *lua_state_of(const struct lua_runtime *runtime, uintptr_t thread)
{
    static THREAD_LOCAL struct lua_state *latest;
    uintptr_t global = LUA_MEMBER(uintptr_t, thread, runtime->shape.global);
    if (latest && latest->global == global)
        return latest;
    for (size_t slot = 0; slot < MAX_STATES; slot++)
        if (states[slot].global == global)
            return latest = &states[slot];
    if (!lua_threads_is_global(&runtime->shape, global)) {
        adapter_decline(runtime->adapter, "this build's structures are not the usual ones");
        return NULL;
    }
    lua_threads_add(runtime, thread);
    return latest = lua_state_wrap(runtime, global);
}

void lua_state_forget(struct lua_state *state)
{
    lua_threads_remove(state->main_thread);
    state->global = 0;
}
