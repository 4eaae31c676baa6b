/* Lua 5.1, 5.3 and 5.4, as a program or embedded. docs/lua.md says what is stressed.
 *
 * Every stack is in scope: a collection of Lua's small heap is cheap, and the one that frees an
 * extension's object often comes in plain Lua code, long after the extension has returned. */
#include "lua_api.h"
#include "lua_birth.h"
#include "lua_frames.h"
#include "lua_heap.h"
#include "lua_objects.h"
#include "lua_older_layouts.h"
#include "lua_paced_heap.h"
#include "lua_threads.h"
#include "runtime/adapters/interpose.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* For --module: enough for the caller to drop what it passed, and go on. */
    ALLOCATIONS_AFTER_EXTENSION = 32,
};

struct lua_runtime lua = {.adapter = &lua_adapter};

static void fill_pair(void *block, uintptr_t first, uintptr_t second)
{
    struct lua51_closure *pair = block;
    *pair = (struct lua51_closure){
        .tag = LUA_TAG_FUNCTION,
        .is_c = true,
        .upvalue_count = 2,
        .environment = (uintptr_t)pair,
        .upvalues = {{first, LUA_TAG_FUNCTION}, {second, second ? LUA_TAG_FUNCTION : LUA_TAG_NIL}}};
}

/* Each table has a metatable of its own, so the state's slot for all tables' is unused. */
static uintptr_t *spare_root(uintptr_t global)
{
    return &((struct lua51_global *)global)->metatables[LUA_TAG_TABLE];
}

static const struct lua_pacing pacing_of_5_1 = {
    .threshold = offsetof(struct lua51_global, threshold),
    .bytes = offsetof(struct lua51_global, bytes),
    .step_size = offsetof(struct lua51_global, step_size),
    .phase = offsetof(struct lua51_global, phase),
    .current_white = offsetof(struct lua51_global, current_white),
    .all_objects = offsetof(struct lua51_global, all_objects),
    .stopped_threshold = SIZE_MAX - 2,
    .finalizing_phase = 4,
    .marked = offsetof(struct lua51_closure, marked),
    .string_length = offsetof(struct lua_string, long_length),
    .prototype_tag = LUA53_TAG_PROTOTYPE,
    .userdata_tag = LUA_TAG_USERDATA,
    .type_name = lua_type_name,
    .pair_bytes = sizeof(struct lua51_closure),
    .fill_pair = fill_pair,
    .spare_root = spare_root,
};

#define SHAPE(number, prefix, extra, allocator_offset)                                             \
    {                                                                                              \
        .version = (number), .extra_space = (extra),                                               \
        .thread_bytes = sizeof(struct prefix##_thread),                                            \
        .tag = offsetof(struct prefix##_thread, tag), .thread_tag = LUA_TAG_THREAD,                \
        .global = offsetof(struct prefix##_thread, global),                                        \
        .handler = offsetof(struct prefix##_thread, handler), .allocator = (allocator_offset),     \
        .main_thread = offsetof(struct prefix##_global, main_thread)                               \
    }

static const struct series {
    const char *name;
    long oldest, newest_tested; /* releases */
    struct lua_shape shape;
} all_series[] = {
    {"Lua 5.4.", 4, 8, SHAPE(LUA_5_4, lua, LUA_EXTRA_SPACE, 0)},
    {"Lua 5.3.", 5, 6, SHAPE(LUA_5_3, lua53, LUA_EXTRA_SPACE, 0)},
    {"Lua 5.1.", 5, 5, SHAPE(LUA_5_1, lua51, 0, offsetof(struct lua51_global, allocator))},
};

/* lua_ident is "$LuaVersion: Lua 5.4.4  Copyright ...". Returns null, or why it is declined. */
static const char *choose_version(const char *identity)
{
    static char reason[96];
    const char *version = strstr(identity, "Lua 5");
    for (size_t i = 0; version && i < sizeof all_series / sizeof *all_series; i++) {
        const struct series *series = &all_series[i];
        size_t prefix = strlen(series->name);
        long release =
            strncmp(version, series->name, prefix) ? 0 : strtol(version + prefix, NULL, 10);
        if (release > series->newest_tested)
            adapter_note(&lua_adapter, "this release is untested (up to 5.4.8 are tested)");
        if (release >= series->oldest) {
            lua.shape = series->shape;
            return NULL;
        }
    }
    snprintf(reason, sizeof reason,
             "%.9s is not supported (5.1.5, 5.3.5, 5.4.4 and their later releases are)",
             version ? version : "this Lua");
    return reason;
}

/* Any program may have a Lua in it that exports nothing. An older one is told by its symbols. A 5.4
 * needs none, but only `gc` pays for looking out for one. */
static void prepare(void)
{
    const char *identity = adapter_find_linked_in(&lua_adapter);
    if (identity && !strstr(identity, all_series[0].name))
        adapter_adopt(&lua_adapter, (uintptr_t)identity);
    else if (adapter_host.mode == AGENT_GC)
        adapter_watch_heap(&lua_adapter, true);
}

/* Only a 5.4 is adopted without its identity. */
static const char *attach(const struct module *runtime)
{
    const char *refusal = choose_version(adapter_any_symbol(runtime, "lua_ident") ?: "Lua 5.4.4");
    if (refusal)
        return refusal;
    lua.module = runtime;
    lua.pacing = lua.shape.version == LUA_5_1 ? &pacing_of_5_1 : NULL;
    lua.serve = lua.pacing ? lua_paced_serve : lua_heap_serve;
    if (!lua_api_connect(&lua))
        return "this Lua's C API is not exported, or could not be hooked";
    if (!lua.get_info || !lua.get_stack)
        adapter_note(&lua_adapter,
                     "it does not export its C API, so its functions are named by file and line");
    adapter_watch_heap(&lua_adapter,
                       adapter_host.mode != AGENT_IDLE && lua.shape.version == LUA_5_4);
    return NULL;
}

static void saw_heap_block(const struct call *call, void *old, void *block, size_t bytes)
{
    (void)old;
    lua_birth_notice_block(call, block, bytes);
}

/* Catches a state whose allocator does not use malloc, or has been replaced, when it makes a
 * userdata. Of all Lua's functions this one is safe to interpose: no earlier version has it. */
INTERPOSE(lua_adapter, void *, lua_newuserdatauv,
          (struct lua_thread * thread, size_t bytes, int user_values))
{
    if (adapter_host.mode == AGENT_IDLE || !adapter_is_attached(&lua_adapter))
        return REAL(lua_newuserdatauv)(thread, bytes, user_values);
    unsigned calls_before = lua_activity.calls;
    void *userdata = REAL(lua_newuserdatauv)(thread, bytes, user_values);
    if (lua_activity.calls == calls_before) {
        lua_state_wrap(&lua, thread->global);
        lua_threads_add(&lua, (uintptr_t)thread);
    }
    return userdata;
}

static unsigned plan(struct chance chance)
{
    (void)chance;
    return (lua.pacing ? lua_paced_may_collect() : lua_heap_may_collect()) ? COLLECT_MAJOR : 0;
}

/* An injection takes about a nanosecond for each byte of the heap. */
static struct collection_costs costs(uint64_t allocations)
{
    (void)allocations;
    size_t bytes = lua.pacing ? lua_paced_bytes() : lua_heap_bytes();
    return (struct collection_costs){.major = adapter_coarsen(bytes)};
}

static size_t walk(const struct call *call, bool own, struct managed_frame *frames, size_t max)
{
    if (lua.shape.version != LUA_5_4 && adapter_keeps_native_ids())
        return 0;
    return lua_walk(call, own ? lua_activity.state->main_thread : 0, frames, max);
}

const struct adapter lua_adapter = {
    .name = "Lua",
    .marker = "lua_ident",
    .inner_calls = {IN_EVERY_MODE & ~(1 << AGENT_IDLE), "lua_newuserdatauv", NULL},
    .prepare = prepare,
    .attach = attach,
    .has_extensions = true,
    .plan = plan,
    .costs = costs,
    .allocations_after_extension = ALLOCATIONS_AFTER_EXTENSION,
    .samples_hits = true,
    .name_holder = lua_name_holder,
    .walk = walk,
    .name_frame = lua_name_frame,
    .locate_frames = lua_locate_frames,
    .dump_thread = lua_dump_thread,
    .reports_frees = true,
    .saw_heap_block = saw_heap_block,
};
