/* The collector runs only at checks, which compare the heap's size with a threshold. A function of
 * the C API has its check first, so an injection there collects at once. Any other allocation is
 * followed by a check: an injection there lowers the threshold, and lifts the limit on a step, so
 * that the step takes a whole cycle. Either way, the runtime collects where it could have. */
#include "lua_paced_heap.h"

#include "lua_threads.h"
#include "runtime/adapters/code_key.h"
#include "runtime/adapters/objects.h"
#include "runtime/adapters/quarantine.h"

#include <string.h>

enum {
    PAUSE_PHASE = 0,
    WHITE_BITS = 3,
    FINALIZED_BIT = 1 << 3,
    STRING_HEADER_BYTES = 24,
    COLLECT_OPTION = 2, /* LUA_GCCOLLECT */
    /* The allocator is at most this far beneath the function of the C API that calls it. */
    API_FRAMES_BYTES = 256,
    MOST_BLOCKS_OF_OBJECT = 3, /* a table, its array and its hash */
};

#define GLOBAL(type, state, member)                                                                \
    LUA_MEMBER(type, (state)->global, (state)->runtime->pacing->member)

/* The latest call of the C API that was reported, until it has allocated. */
static THREAD_LOCAL struct {
    uintptr_t sp, pc;
    bool makes_bytes;
    unsigned blocks_left;
} api;

static uint8_t tag_of(const struct lua_state *state, uintptr_t object)
{
    return LUA_MEMBER(uint8_t, object, state->runtime->shape.tag);
}

static uint8_t *marks_of(const struct lua_state *state, uintptr_t object)
{
    return &LUA_MEMBER(uint8_t, object, state->runtime->pacing->marked);
}

bool lua_paced_is_dead(const struct lua_state *state, uintptr_t object)
{
    return *marks_of(state, object) & WHITE_BITS & ~GLOBAL(uint8_t, state, current_white);
}

static bool is_stopped(const struct lua_state *state)
{
    return GLOBAL(size_t, state, threshold) >= state->runtime->pacing->stopped_threshold;
}

static bool is_in_finalizers(const struct lua_state *state)
{
    return GLOBAL(uint8_t, state, phase) == state->runtime->pacing->finalizing_phase;
}

bool lua_paced_may_collect(void)
{
    return !is_stopped(lua_activity.state) && !is_in_finalizers(lua_activity.state);
}

size_t lua_paced_bytes(void)
{
    return GLOBAL(size_t, lua_activity.state, bytes);
}

/* The object that Lua has made of a block, or 0. It puts each at the head of one of two lists,
 * unless it is a string. */
static uintptr_t object_in(const struct lua_state *state, struct lua_block block)
{
    uintptr_t heads[] = {GLOBAL(uintptr_t, state, all_objects), *(uintptr_t *)state->main_thread};
    for (size_t i = 0; i < sizeof heads / sizeof *heads; i++)
        if (heads[i] - block.address < block.bytes)
            return heads[i];
    if (block.bytes <= STRING_HEADER_BYTES || tag_of(state, block.address) != LUA_TAG_STRING)
        return 0;
    size_t length = LUA_MEMBER(uint32_t, block.address, state->runtime->pacing->string_length);
    return block.bytes - STRING_HEADER_BYTES - length - 1 < sizeof(uint32_t) ? block.address : 0;
}

static void keep(const struct lua_state *state, uintptr_t object)
{
    const struct lua_pacing *pacing = state->runtime->pacing;
    uintptr_t *root = pacing->spare_root(state->global);
    uintptr_t *pair = root ? lua_state_allocate(state, pacing->pair_bytes) : NULL;
    if (!pair)
        return;
    pacing->fill_pair(pair, object, *root);
    *marks_of(state, (uintptr_t)pair) = GLOBAL(uint8_t, state, current_white) & WHITE_BITS;
    *pair = GLOBAL(uintptr_t, state, all_objects);
    *root = GLOBAL(uintptr_t, state, all_objects) = (uintptr_t)pair;
    GLOBAL(size_t, state, bytes) += pacing->pair_bytes;
}

/* By the allocator's next call, Lua has filled in the newest block, which tells what it is. */
static void identify_newest(struct lua_state *state)
{
    struct lua_block block = state->now.newest;
    if (!block.address)
        return;
    state->now.newest.address = 0;
    uintptr_t object = object_in(state, block);
    unsigned tag = object ? tag_of(state, object) : LUA_TAG_NIL;
    if (tag == state->runtime->shape.thread_tag)
        lua_threads_add(state->runtime, object);
    if (!objects_are_tracked())
        return;
    const char *type = state->runtime->pacing->type_name(tag);
    if (!type)
        object_gone(block.address, FATE_NONE);
    else if (state->now.newest_role == ROLE_WATCHED)
        object_name(block.address, type);
    else if (state->now.newest_role == ROLE_KEPT && !lua_paced_is_dead(state, object))
        keep(state, object);
}

/* An object whose finalizer has run stays for another cycle, but what it owned is gone. */
static enum object_fate judge(struct tracked_object object, void *context)
{
    const struct lua_state *state = context;
    const struct lua_pacing *pacing = state->runtime->pacing;
    uint8_t tag = object.bytes > state->runtime->shape.tag + 1 ? tag_of(state, object.address) : 0;
    bool may_have_finalizer = tag && (tag == pacing->userdata_tag || tag == pacing->cdata_tag);
    return may_have_finalizer && *marks_of(state, object.address) & FINALIZED_BIT ? FATE_FREED
                                                                                  : FATE_NONE;
}

static void end_forced_cycle(struct lua_state *state)
{
    lua_set_finalizing(false);
    if (objects_are_tracked())
        objects_survey(state->runtime->adapter, judge, state);
}

/* A cycle that is under way has marked objects that have died since, so it takes another. */
static void demand_cycle(struct lua_state *state)
{
    if (!state->now.is_demanded)
        state->now.step_size = GLOBAL(uint32_t, state, step_size);
    state->now.is_demanded = true;
    state->now.needs_another_cycle = GLOBAL(uint8_t, state, phase) != PAUSE_PHASE;
    GLOBAL(uint32_t, state, step_size) = 0;
    GLOBAL(size_t, state, threshold) = 0;
    lua_set_finalizing(true);
}

void lua_paced_restore(struct lua_state *state)
{
    if (state->now.is_demanded)
        GLOBAL(uint32_t, state, step_size) = state->now.step_size;
    state->now.is_demanded = false;
}

/* The collector sets a new threshold when it has finished. */
static void notice_end_of_cycle(struct lua_state *state)
{
    if (!(state->now.is_demanded || lua_activity.is_finalizing) || is_in_finalizers(state) ||
        !GLOBAL(size_t, state, threshold) ||
        (GLOBAL(uint8_t, state, phase) != PAUSE_PHASE && !is_stopped(state)))
        return;
    bool goes_on = state->now.is_demanded && state->now.needs_another_cycle && !is_stopped(state);
    lua_paced_restore(state);
    end_forced_cycle(state);
    if (goes_on)
        demand_cycle(state);
}

static bool is_stressed(const struct lua_state *state)
{
    bool (*is_interpreting)(uintptr_t) = state->runtime->pacing->is_interpreting;
    return adapter_host.mode == AGENT_GC && !state->now.is_closing &&
           (!is_interpreting || is_interpreting(state->global));
}

/* Returns whether to collect. */
static bool report(struct lua_state *state, const struct call *call, size_t bytes)
{
    lua_activity.state = state;
    state->now.injection = adapter_allocation(state->runtime->adapter, call, bytes);
    if (state->now.injection.collections)
        lua_is_poisoning = true;
    return state->now.injection.collections;
}

struct order {
    const struct lua_runtime *runtime;
    uintptr_t thread;
};

static void collect(void *argument)
{
    const struct order *order = argument;
    order->runtime->control_collector(order->thread, COLLECT_OPTION, 0);
}

/* Meanwhile the threshold is 0, as it is for a demanded cycle, so that its end is seen alike. */
void lua_paced_offer(struct lua_state *state, const struct call *call, uintptr_t thread,
                     bool makes_bytes)
{
    if (!is_stressed(state))
        return;
    identify_newest(state);
    notice_end_of_cycle(state);
    if (report(state, call, 0)) {
        state->now.needs_another_cycle = false;
        GLOBAL(size_t, state, threshold) = 0;
        lua_set_finalizing(true);
        adapter_unobserved(collect, &(struct order){state->runtime, thread});
        notice_end_of_cycle(state);
    }
    api.sp = call_sp(call);
    api.pc = call->pc;
    api.makes_bytes = makes_bytes;
    api.blocks_left = makes_bytes ? 1 : MOST_BLOCKS_OF_OBJECT;
}

static bool has_been_offered(const struct call *call)
{
    bool is_beneath = api.blocks_left && api.sp - call_sp(call) <= API_FRAMES_BYTES &&
                      call_is_within(call, api.sp, api.pc);
    api.blocks_left = is_beneath ? api.blocks_left - 1 : 0;
    return is_beneath;
}

static void *allocate(struct lua_state *state, const struct call *call, struct lua_request *request)
{
    const struct adapter *adapter = state->runtime->adapter;
    bool is_from_lua = adapter_module_holds(state->runtime->module, call->pc) ||
                       *lua_state_allocator(state) != state->wrapper;
    bool is_new = !request->block && is_from_lua, is_site = is_new && is_stressed(state);
    lua_activity.state = state;
    bool is_offered = is_site && has_been_offered(call);
    if (is_site && !is_offered && report(state, call, request->new_size))
        demand_cycle(state);
    /* Outside the C API, only a string has a size that is no whole number of words. */
    if (is_site && !lua_state_has_own_heap(state) &&
        (is_offered ? api.makes_bytes : request->new_size % sizeof(uintptr_t)))
        object_guard_buffer(state->now.injection);

    if (adapter_host.mode == AGENT_SITES && is_from_lua)
        block_serve(adapter, call, lua_request_passed_on(request));
    else if (objects_are_tracked())
        adapter_unobserved(lua_request_perform, request); /* Lua's own blocks are no holders */
    else
        block_release(lua_request_passed_on(request));

    struct lua_block block = {(uintptr_t)request->block, request->new_size};
    bool may_be_thread = block.bytes == state->global - state->main_thread;
    if (is_new && (may_be_thread || objects_are_tracked())) {
        state->now.newest = block;
        state->now.newest_role = is_site && objects_are_tracked()
                                     ? object_made(adapter, call, block.address, block.bytes)
                                     : ROLE_NONE;
    }
    return request->block;
}

static void release(struct lua_state *state, const struct call *call, struct lua_request *request)
{
    uintptr_t block = (uintptr_t)request->block;
    bool is_forced = lua_activity.is_finalizing;
    if (request->old_size == state->global - state->main_thread)
        lua_threads_remove(block);
    if (request->old_size > STRING_HEADER_BYTES &&
        tag_of(state, block) == state->runtime->pacing->prototype_tag)
        code_key_retire(block);
    /* An object that died before it could be rooted is kept by this alone. */
    if (objects_are_tracked() &&
        object_gone(block, is_forced ? FATE_FREED : FATE_NONE) == ROLE_KEPT)
        return;
    if (is_forced && lua_state_has_own_heap(state) && quarantine_admits(request->old_size))
        memset(request->block, ADAPTER_POISON_BYTE, request->old_size);
    else
        lua_request_free(request, call, false);
}

/* LuaJIT unmaps its heap only if it finds its own allocator in place. It looks after it has freed
 * the main thread's stack. */
static void leave_if_closed(struct lua_state *state, uintptr_t freed)
{
    if (!lua_state_has_own_heap(state) || *lua_state_allocator(state) != state->wrapper ||
        freed != LUA_MEMBER(uintptr_t, state->main_thread, state->runtime->pacing->stack))
        return;
    *lua_state_allocator(state) = state->real;
    lua_state_forget(state);
}

void *lua_paced_serve(struct lua_state *state, const struct call *call, struct lua_request *request)
{
    identify_newest(state);
    notice_end_of_cycle(state);
    if (request->new_size)
        return allocate(state, call, request);
    uintptr_t block = (uintptr_t)request->block;
    if (block)
        release(state, call, request);
    else
        block_release(lua_request_passed_on(request));
    if (block && state->now.is_closing)
        leave_if_closed(state, block);
    return NULL;
}
