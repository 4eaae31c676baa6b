/* Reports Lua's allocations, and makes it collect.
 *
 * When the allocation of an object fails, Lua runs an emergency collection and tries again: so an
 * injection fails it once. That collection runs no finalizer, and still sees what the new object is
 * about to replace. So the injection also gives the collector a debt that takes a whole cycle to
 * pay, at Lua's next check. If the caller might not try again, that is all it does. */
#include "lua_heap.h"

#include "lua_birth.h"
#include "lua_objects.h"
#include "lua_older_layouts.h"
#include "lua_threads.h"
#include "runtime/adapters/code_key.h"
#include "runtime/adapters/objects.h"

#include <string.h>

/* A step multiplies it by up to 64. */
static const ptrdiff_t endless_debt = (ptrdiff_t)1 << 40;

static bool is_5_4(void)
{
    return lua.shape.version == LUA_5_4;
}

/* Only as far as `debt`, unless it is 5.4's. */
static struct lua_global *global_of(const struct lua_state *state)
{
    return (struct lua_global *)state->global;
}

static size_t thread_block_bytes(void)
{
    return LUA_EXTRA_SPACE + lua.shape.thread_bytes;
}

bool lua_heap_may_collect(void)
{
    const struct lua_global *global = global_of(lua_activity.state);
    const struct lua53_global *older = (const void *)global;
    return is_5_4() ? !global->stopped && !global->no_emergency
                    : older->is_running && !older->is_emergency;
}

size_t lua_heap_bytes(void)
{
    const struct lua_global *global = global_of(lua_activity.state);
    return (size_t)(global->paid_bytes + global->debt);
}

static void demand_full_cycle(const struct lua_state *state)
{
    struct lua_global *global = global_of(state);
    if (objects_are_tracked())
        lua_objects_add_garbage(state);
    global->paid_bytes -= endless_debt - global->debt;
    global->debt = endless_debt;
    /* The generational mode, which lua5.4 uses, would pay it with a minor collection. After a major
     * one that freed little it runs another, and returns to normal if that finds fewer objects. */
    if (is_5_4() && (global->is_generational || global->last_bad_major))
        global->last_bad_major = (size_t)endless_debt;
    lua_set_finalizing(true);
}

/* 5.3 makes every object through one function, which tries again. 5.4 has others that do not; but
 * while a state is being built, that one is the caller. */
static bool would_try_again(struct lua_state *state, const struct call *call)
{
    bool is_from_lua = adapter_module_holds(lua.module, call->pc);
    if (!is_5_4())
        return is_from_lua && *lua_state_allocator(state) == state->wrapper;
    if (global_of(state)->nil.tag != LUA_TAG_NIL && is_from_lua)
        state->now.retrying_caller = call->pc;
    return call->pc == state->now.retrying_caller;
}

/* Returns whether the allocation is to fail. */
static bool stress(struct lua_state *state, const struct call *call, size_t bytes)
{
    if (state->now.is_retrying) {
        state->now.is_retrying = false;
        demand_full_cycle(state);
        return false;
    }
    bool may_fail = would_try_again(state, call);
    state->now.injection = adapter_allocation(&lua_adapter, call, bytes);
    if (!state->now.injection.collections)
        return false;
    lua_is_poisoning = true;
    state->now.is_retrying = may_fail;
    if (!may_fail)
        demand_full_cycle(state);
    return may_fail;
}

static void release(struct lua_state *state, const struct call *call, struct lua_request *request)
{
    uintptr_t block = (uintptr_t)request->block;
    if (objects_are_tracked()) {
        bool is_forced = state->now.is_retrying || lua_activity.is_finalizing;
        if (is_forced)
            lua_objects_survey(state);
        object_gone(block, is_forced ? FATE_FREED : FATE_NONE);
    }
    if (request->old_size == thread_block_bytes())
        lua_threads_remove(block + LUA_EXTRA_SPACE);
    if (request->old_size ==
        (is_5_4() ? sizeof(struct lua_prototype) : sizeof(struct lua53_prototype)))
        code_key_retire(block);
    lua_request_free(request, call, state->now.is_retrying);
}

/* C code can hold a pointer into a string or a userdata, so those may go on guarded pages. */
static void make_object(struct lua_state *state, const struct call *call,
                        struct lua_request *request)
{
    enum lua_tag tag = (enum lua_tag)request->old_size;
    if (tag == LUA_TAG_STRING || tag == LUA_TAG_USERDATA)
        object_guard_buffer(state->now.injection);
    if (!objects_are_tracked()) {
        lua_request_perform(request);
        return;
    }
    adapter_unobserved(lua_request_perform, request);
    lua_object_made(call, state, (struct lua_block){(uintptr_t)request->block, request->new_size},
                    tag);
}

/* For a new block, `old_size` is the tag of the object that it will be, or 0. */
static void *allocate(struct lua_state *state, const struct call *call, struct lua_request *request)
{
    size_t tag = request->block ? 0 : request->old_size, bytes = request->new_size;
    bool is_new_state = tag == LUA_TAG_THREAD && bytes != thread_block_bytes();
    bool is_object = tag >= LUA_TAG_STRING && tag <= LUA_TAG_PROTOTYPE && !is_new_state;
    lua_activity.state = state;
    if (adapter_host.mode == AGENT_GC && is_object && stress(state, call, bytes))
        return NULL;
    if (adapter_host.mode == AGENT_SITES &&
        (is_object || adapter_module_holds(lua.module, call->pc)) && !is_new_state) {
        block_serve(&lua_adapter, call, lua_request_passed_on(request));
    } else if (adapter_host.mode == AGENT_GC && is_object) {
        make_object(state, call, request);
    } else if (objects_are_tracked()) {
        adapter_unobserved(lua_request_perform, request); /* Lua's own blocks are no holders */
    } else {
        block_release(lua_request_passed_on(request));
    }
    if (request->block && tag == LUA_TAG_THREAD && !is_new_state) {
        memset(request->block, 0, bytes); /* a search may see it before Lua has filled it */
        lua_threads_add(&lua, (uintptr_t)request->block + LUA_EXTRA_SPACE);
    }
    /* A state that is made with another's allocator must get a wrapper of its own. */
    if (is_5_4())
        lua_birth_notice_block(call, request->block, bytes);
    return request->block;
}

/* A check inside a finalizer cancels the debt too, though the cycle goes on. */
static bool is_debt_paid(const struct lua_state *state)
{
    const struct lua_global *global = global_of(state);
    return global->debt < endless_debt / 2 &&
           (is_5_4() ? !(global->stopped & LUA_STOPPED_INTERNALLY)
                     : ((const struct lua53_global *)global)->is_running);
}

void *lua_heap_serve(struct lua_state *state, const struct call *call, struct lua_request *request)
{
    if (lua_activity.is_finalizing && is_debt_paid(state))
        lua_set_finalizing(false);
    if (request->new_size)
        return allocate(state, call, request);
    if (request->block)
        release(state, call, request);
    else
        block_release(lua_request_passed_on(request));
    return NULL;
}
