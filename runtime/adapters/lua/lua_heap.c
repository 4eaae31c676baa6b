/* Reports Lua's allocations, makes it collect, and poisons what it frees.
 *
 * When the allocation of an object fails, Lua runs an emergency collection and tries again: so an
 * injection fails it once. That collection runs no finalizer, and still sees what the new object is
 * about to replace. So the injection also gives the collector a debt that takes a whole cycle to
 * pay, at Lua's next check. If the caller might not try again, that is all it does. */
#include "lua_heap.h"

#include "lua_birth.h"
#include "lua_objects.h"
#include "lua_runtime.h"
#include "lua_threads.h"
#include "runtime/adapters/blocks.h"
#include "runtime/adapters/code_key.h"
#include "runtime/adapters/guarded_pages.h"
#include "runtime/adapters/objects.h"
#include "unwind/base/thread_blocks.h"

#include <string.h>

enum {
    MAX_STATES = 256, /* at one time; see WRAPPERS */
    THREAD_BYTES = LUA_EXTRA_SPACE + sizeof(struct lua_thread),
};

/* A program may keep an allocator that it got from lua_getallocf, so `real` never changes. */
static struct state {
    lua_allocator *_Atomic real;
    lua_allocator *wrapper;
    struct lua_global *_Atomic global; /* null while the slot is free */
    uintptr_t retrying_caller;         /* luaM_malloc_, or 0 if that is not known */
    bool is_retrying;
    struct injection injection; /* the latest */
} states[MAX_STATES];

/* Until the first injection, the program must behave as it does alone. */
static atomic_bool is_poisoning;
static THREAD_LOCAL const struct lua_global *allocating;
static THREAD_LOCAL unsigned calls;
static THREAD_LOCAL bool is_finalizing; /* from the debt until it is seen to be paid */

/* A step multiplies it by up to 64. */
static const ptrdiff_t endless_debt = (ptrdiff_t)1 << 40;

struct request {
    const struct state *state;
    void *context;
    void *block; /* the old one, and then the new one */
    size_t old_size, new_size;
};

static void perform(void *argument)
{
    struct request *request = argument;
    request->block = request->state->real(request->context, request->block, request->old_size,
                                          request->new_size);
}

static struct block_request passing_on(struct request *request)
{
    return (struct block_request){perform, request, &request->block, request->new_size};
}

static void demand_full_cycle(const struct state *state)
{
    struct lua_global *global = state->global;
    if (objects_are_tracked())
        lua_objects_add_garbage(global, state->real);
    global->paid_bytes -= endless_debt - global->debt;
    global->debt = endless_debt;
    /* The generational mode, which lua5.4 uses, would pay it with a minor collection. After a major
     * one that freed little it runs another, and returns to normal if that finds fewer objects. */
    if (global->is_generational || global->last_bad_major)
        global->last_bad_major = (size_t)endless_debt;
    is_finalizing = true;
    adapter_poison_frees(true);
}

/* Returns whether the allocation is to fail. */
static bool stress(struct state *state, const struct call *call, size_t bytes)
{
    struct lua_global *global = state->global;
    if (state->is_retrying) {
        state->is_retrying = false;
        demand_full_cycle(state);
        return false;
    }
    /* While a state is being built, only Lua itself can be the caller. */
    if (global->nil.tag != LUA_TAG_NIL && adapter_module_holds(lua.module, call->pc))
        state->retrying_caller = call->pc;
    state->injection = adapter_allocation(&lua_adapter, call, bytes);
    if (!state->injection.collections)
        return false;
    is_poisoning = true;
    state->is_retrying = call->pc == state->retrying_caller;
    if (!state->is_retrying)
        demand_full_cycle(state);
    return state->is_retrying;
}

static void report_release(const struct state *state, uintptr_t block)
{
    bool is_forced = state->is_retrying || is_finalizing;
    if (is_forced)
        lua_objects_survey(state->global);
    object_gone(block, is_forced ? FATE_FREED : FATE_NONE);
}

static void release(struct state *state, const struct call *call, struct request *request)
{
    uintptr_t block = (uintptr_t)request->block;
    bool is_withheld = false;
    if (block && objects_are_tracked())
        report_release(state, block);
    if (block + THREAD_BYTES == (uintptr_t)state->global) {
        lua_threads_remove(block + LUA_EXTRA_SPACE);
        state->global = NULL;
    } else if (block) {
        if (request->old_size == THREAD_BYTES)
            lua_threads_remove(block + LUA_EXTRA_SPACE);
        if (request->old_size == sizeof(struct lua_prototype))
            code_key_retire(block);
        /* Others who use the allocator may be on any thread, and may not know the size. */
        bool is_from_lua = adapter_module_holds(lua.module, call->pc);
        bool is_from_host_wrapper = state->global->allocator != state->wrapper;
        if (is_poisoning && (is_from_lua || is_from_host_wrapper))
            memset(request->block, ADAPTER_POISON_BYTE, request->old_size);
        /* To hold back all garbage would fail a test that watches the process's size. */
        is_withheld = is_from_lua &&
                      (state->is_retrying || (is_poisoning && guarded_pages_hold(request->block)));
    }
    if (is_withheld)
        adapter_poison_frees(true);
    block_release(passing_on(request));
    if (is_withheld)
        adapter_poison_frees(is_finalizing);
}

/* C code can hold a pointer into a string or a userdata, so those may go on guarded pages. */
static void make_object(struct state *state, const struct call *call, struct request *request)
{
    enum lua_tag tag = (enum lua_tag)request->old_size;
    if (tag == LUA_TAG_STRING || tag == LUA_TAG_USERDATA)
        object_guard_buffer(state->injection);
    if (!objects_are_tracked()) {
        perform(request);
        return;
    }
    adapter_unobserved(perform, request);
    lua_object_made(call, state->global, state->real,
                    (struct lua_block){(uintptr_t)request->block, request->new_size, tag});
}

/* For a new block, `old_size` is the tag of the object that it will be, or 0. */
static void *allocate(struct state *state, const struct call *call, struct request *request)
{
    size_t tag = request->block ? 0 : request->old_size, bytes = request->new_size;
    bool is_new_state = tag == LUA_TAG_THREAD && bytes != THREAD_BYTES;
    bool is_object = tag >= LUA_TAG_STRING && tag <= LUA_TAG_PROTOTYPE && !is_new_state;
    allocating = state->global;
    if (adapter_host.mode == AGENT_GC && is_object && stress(state, call, bytes))
        return NULL;
    if (adapter_host.mode == AGENT_SITES &&
        (is_object || adapter_module_holds(lua.module, call->pc)) && !is_new_state) {
        block_serve(&lua_adapter, call, passing_on(request));
    } else if (adapter_host.mode == AGENT_GC && is_object) {
        make_object(state, call, request);
    } else if (objects_are_tracked()) {
        adapter_unobserved(perform, request); /* Lua's own blocks are no holders */
    } else {
        block_release(passing_on(request));
    }
    if (request->block && tag == LUA_TAG_THREAD && !is_new_state) {
        memset(request->block, 0, bytes); /* a search may see it before Lua has filled it */
        lua_threads_add((uintptr_t)request->block + LUA_EXTRA_SPACE);
    }
    /* A state that is made with another's allocator must get a wrapper of its own. */
    lua_birth_notice_block(call, request->block, bytes);
    return request->block;
}

static __attribute__((noinline)) void *serve(void *context, void *block, size_t old_size,
                                             size_t new_size, struct state *state,
                                             const struct call *call)
{
    struct request request = {state, context, block, old_size, new_size};
    if (!state->global) {
        block_release(passing_on(&request));
        return request.block;
    }
    calls++;
    if (is_finalizing && state->global->debt < endless_debt / 2) {
        is_finalizing = false;
        adapter_poison_frees(false);
    }
    if (new_size)
        return allocate(state, call, &request);
    release(state, call, &request);
    return NULL;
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

static bool claim(struct state *state, lua_allocator *real, struct lua_global *global)
{
    lua_allocator *earlier = NULL;
    struct lua_global *none = NULL;
    return (atomic_compare_exchange_strong(&state->real, &earlier, real) || earlier == real) &&
           atomic_compare_exchange_strong(&state->global, &none, global);
}

void lua_heap_wrap(struct lua_global *global)
{
    lua_allocator *real = global->allocator;
    for (size_t slot = 0; slot < MAX_STATES; slot++) {
        if (real == wrappers[slot])
            real = states[slot].real;
        if (states[slot].global == global) /* lua_setallocf has replaced its wrapper */
            states[slot].global = NULL;
    }
    for (size_t slot = 0; slot < MAX_STATES; slot++) {
        struct state *state = &states[slot];
        if (!claim(state, real, global))
            continue;
        state->retrying_caller = 0;
        lua_threads_add(global->main_thread);
        global->allocator = state->wrapper = wrappers[slot];
        return;
    }
}

const struct lua_global *lua_heap_allocating_state(void)
{
    return allocating;
}

unsigned lua_heap_calls(void)
{
    return calls;
}
