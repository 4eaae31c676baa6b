/* Lua 5.4, as a program or embedded. docs/lua.md says what is stressed.
 *
 * Every stack is in scope: a collection of Lua's small heap is cheap, and the one that frees an
 * extension's object often comes in plain Lua code, long after the extension has returned. */
#include "lua_birth.h"
#include "lua_counters.h"
#include "lua_frames.h"
#include "lua_heap.h"
#include "lua_objects.h"
#include "lua_runtime.h"
#include "lua_threads.h"
#include "runtime/adapters/interpose.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* For --module: enough for the caller to drop what it passed, and go on. */
    ALLOCATIONS_AFTER_EXTENSION = 32,
    /* Of Lua 5.4. */
    OLDEST_RELEASE = 4,
    NEWEST_TESTED_RELEASE = 8,
};

struct lua_runtime lua;

/* lua_ident is "$LuaVersion: Lua 5.4.4  Copyright ...". Returns null, or why it is declined. */
static const char *check_version(const char *identity)
{
    static char reason[80];
    const char *version = strstr(identity, "Lua 5");
    const size_t prefix = strlen("Lua 5.4.");
    bool is_5_4 = version && strncmp(version, "Lua 5.4.", prefix) == 0;
    long release = is_5_4 ? strtol(version + prefix, NULL, 10) : 0;
    if (release > NEWEST_TESTED_RELEASE)
        adapter_note(&lua_adapter, "this release is untested (5.4.4 to 5.4.8 are tested)");
    if (release >= OLDEST_RELEASE)
        return NULL;
    snprintf(reason, sizeof reason, "%.9s is not supported (5.4.4 and later 5.4 releases are)",
             version ? version : "this Lua");
    return reason;
}

/* Any program may have a Lua in it that exports nothing. Only `gc` pays for looking out for one. */
static void prepare(void)
{
    if (adapter_host.mode == AGENT_GC)
        adapter_watch_heap(&lua_adapter, true);
}

/* Compiled as C++, Lua exports mangled names, unless its distributor has patched its headers. */
static void *find_function(const char *name, const char *mangled)
{
    return adapter_symbol(lua.module, name) ?: adapter_symbol(lua.module, mangled);
}

static const char *attach(const struct module *runtime)
{
    const char *identity = adapter_symbol(runtime, "lua_ident");
    const char *refusal = identity ? check_version(identity) : NULL;
    if (refusal)
        return refusal;
    lua.module = runtime;
    lua.get_info = find_function("lua_getinfo", "_Z11lua_getinfoP9lua_StatePKcP9lua_Debug");
    lua.get_stack = find_function("lua_getstack", "_Z12lua_getstackP9lua_StateiP9lua_Debug");
    lua_names_reset();
    lua_counters_watch(find_function("lua_gc", "_Z6lua_gcP9lua_Stateiz"));
    if (!lua.get_info || !lua.get_stack)
        adapter_note(&lua_adapter,
                     "it does not export its C API, so its functions are named by file and line");
    if (adapter_host.mode != AGENT_IDLE)
        adapter_watch_heap(&lua_adapter, true);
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
    unsigned calls_before = lua_heap_calls();
    void *userdata = REAL(lua_newuserdatauv)(thread, bytes, user_values);
    if (lua_heap_calls() == calls_before) {
        lua_heap_wrap((struct lua_global *)thread->global);
        lua_threads_add((uintptr_t)thread);
    }
    return userdata;
}

static unsigned plan(struct chance chance)
{
    (void)chance;
    const struct lua_global *global = lua_heap_allocating_state();
    return global->stopped || global->no_emergency ? 0 : COLLECT_MAJOR;
}

/* An injection runs two collections. */
static struct collection_costs costs(uint64_t allocations)
{
    (void)allocations;
    const struct lua_global *global = lua_heap_allocating_state();
    return (struct collection_costs){
        .major = adapter_coarsen((size_t)(global->paid_bytes + global->debt))};
}

static size_t walk(const struct call *call, bool own, struct managed_frame *frames, size_t max)
{
    return lua_walk(call, own ? lua_heap_allocating_state()->main_thread : 0, frames, max);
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
