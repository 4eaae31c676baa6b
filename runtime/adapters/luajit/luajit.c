/* LuaJIT 2.1, as a program or embedded. docs/luajit.md says what is stressed.
 *
 * Its collector is paced as Lua 5.1's is, so the two share how they are made to collect. Every
 * stack is in scope, since the FFI lets plain Lua code lose an object. */
#include "luajit_frames.h"
#include "luajit_machine.h"
#include "runtime/adapters/interpose.h"
#include "runtime/adapters/lua/lua_api.h"
#include "runtime/adapters/lua/lua_paced_heap.h"
#include "runtime/adapters/runtime_memory.h"

enum {
    /* For --module: enough for the caller to drop what it passed, and go on. */
    ALLOCATIONS_AFTER_EXTENSION = 32,
    /* The roots follow the global state's other members, whose number depends on the version. */
    MAX_GLOBAL_BYTES = 1024,
};

/* Which code is compiled depends on addresses and on chance, so a trace's allocations would not be
 * the same sites in a replay. It has been interpreted often enough before. */
static bool is_interpreting(uintptr_t global)
{
    int32_t activity = ((const struct luajit_global *)global)->activity;
    return (activity == LUAJIT_IN_INTERPRETER || activity == LUAJIT_IN_C) &&
           !luajit_trace_base(global);
}

static const char *type_name(unsigned tag)
{
    static const char *const names[] = {
        [LUAJIT_TAG_STRING] = "string",     [LUAJIT_TAG_THREAD] = "thread",
        [LUAJIT_TAG_FUNCTION] = "function", [LUAJIT_TAG_CDATA] = "cdata",
        [LUAJIT_TAG_TABLE] = "table",       [LUAJIT_TAG_USERDATA] = "userdata"};
    return tag <= LUAJIT_TAG_USERDATA ? names[tag] : NULL;
}

/* Marking asks the object for its type. */
static uint64_t value_of(uintptr_t object)
{
    return object ? object | ~(uint64_t)LUAJIT_TAG_FUNCTION << LUAJIT_ADDRESS_BITS : UINT64_MAX;
}

static void fill_pair(void *block, uintptr_t first, uintptr_t second)
{
    struct luajit_function *pair = block;
    *pair = (struct luajit_function){.tag = LUAJIT_TAG_FUNCTION,
                                     .id = LUAJIT_C_FUNCTION,
                                     .upvalue_count = 2,
                                     .environment = (uintptr_t)pair,
                                     .upvalues = {value_of(first), value_of(second)}};
}

static bool names_metamethod(uintptr_t string)
{
    struct {
        struct luajit_string header;
        char start[2];
    } copy;
    return memory_copy(&copy, string, sizeof copy.header + sizeof copy.start) &&
           memcmp(copy.start, "__", sizeof copy.start) == 0;
}

/* The roots are the names of the metamethods, and then a metatable for each type. Each table has
 * one of its own, so the slot for all tables' is unused. */
static uintptr_t *spare_root(uintptr_t global)
{
    static _Atomic size_t place;
    const uintptr_t *words = (const uintptr_t *)global;
    const size_t least_names = 16;
    for (size_t i = 0, names = 0; !place && i < MAX_GLOBAL_BYTES / sizeof *words; i++) {
        bool is_name = names_metamethod(words[i]);
        if (!is_name && names >= least_names)
            place = i + LUAJIT_TAG_TABLE;
        names = is_name ? names + 1 : 0;
    }
    return place ? (uintptr_t *)global + place : NULL;
}

static const struct lua_pacing pacing = {
    .threshold = offsetof(struct luajit_global, threshold),
    .bytes = offsetof(struct luajit_global, bytes),
    .step_size = offsetof(struct luajit_global, step_size),
    .phase = offsetof(struct luajit_global, phase),
    .current_white = offsetof(struct luajit_global, current_white),
    .all_objects = offsetof(struct luajit_global, all_objects),
    .stopped_threshold = (size_t)1 << LUAJIT_ADDRESS_BITS,
    .finalizing_phase = LUAJIT_FINALIZING_PHASE,
    .stack = offsetof(struct luajit_thread, stack),
    .marked = offsetof(struct luajit_function, marked),
    .string_length = offsetof(struct luajit_string, length),
    .prototype_tag = LUAJIT_TAG_PROTOTYPE,
    .cdata_tag = LUAJIT_TAG_CDATA,
    .userdata_tag = LUAJIT_TAG_USERDATA,
    .is_interpreting = is_interpreting,
    .type_name = type_name,
    .pair_bytes = sizeof(struct luajit_function),
    .fill_pair = fill_pair,
    .spare_root = spare_root,
};

struct lua_runtime luajit = {
    .adapter = &luajit_adapter,
    .shape = {.version = LUA_JIT,
              .thread_bytes = sizeof(struct luajit_thread),
              .tag = offsetof(struct luajit_thread, tag),
              .thread_tag = LUAJIT_TAG_THREAD,
              .global = offsetof(struct luajit_thread, global),
              .handler = offsetof(struct luajit_thread, entry),
              .outer_handler = offsetof(struct luajit_entry, outer),
              .main_thread = offsetof(struct luajit_global, main_thread)},
    .serve = lua_paced_serve,
    .pacing = &pacing,
};

static void prepare(void)
{
    void *marker = adapter_find_linked_in(&luajit_adapter);
    if (marker)
        adapter_adopt(&luajit_adapter, (uintptr_t)marker);
}

static const char *attach(const struct module *runtime)
{
    luajit.module = runtime;
    if (!adapter_any_symbol(runtime, "luaJIT_profile_start"))
        return "LuaJIT 2.0 is not supported (2.1 is)";
    return lua_api_connect(&luajit) ? NULL : "this LuaJIT's C API could not be hooked";
}

/* LuaJIT calls no malloc, so nothing else would attach to one that arrives through dlopen. No other
 * Lua has these two libraries. */
#define OPENS_LIBRARY(name)                                                                        \
    INTERPOSE(luajit_adapter, int, name, (uintptr_t thread))                                       \
    {                                                                                              \
        if (adapter_is_attached(&luajit_adapter) && adapter_host.mode != AGENT_IDLE)               \
            lua_state_of(&luajit, thread);                                                         \
        return REAL(name)(thread);                                                                 \
    }

OPENS_LIBRARY(luaopen_jit)
OPENS_LIBRARY(luaopen_ffi)

static unsigned plan(struct chance chance)
{
    (void)chance;
    return lua_paced_may_collect() ? COLLECT_MAJOR : 0;
}

/* A collection takes about a nanosecond for each byte of the heap. */
static struct collection_costs costs(uint64_t allocations)
{
    (void)allocations;
    return (struct collection_costs){.major = adapter_coarsen(lua_paced_bytes())};
}

static bool name_holder(uintptr_t block, bool is_object, uintptr_t lost, struct holder *holder)
{
    (void)lost;
    uint8_t tag = is_object ? ((const struct luajit_function *)block)->tag : 0;
    if ((tag == LUAJIT_TAG_CDATA || tag == LUAJIT_TAG_USERDATA) &&
        !lua_paced_is_dead(lua_activity.state, block)) {
        holder->kind = HOLDER_OBJECT;
        adapter_append_text(holder->type, sizeof holder->type, type_name(tag));
    }
    return true;
}

const struct adapter luajit_adapter = {
    .name = "LuaJIT",
    .marker = "luaJIT_setmode",
    .inner_calls = {IN_EVERY_MODE & ~(1 << AGENT_IDLE), "luaopen_jit", NULL},
    .prepare = prepare,
    .attach = attach,
    .plan = plan,
    .costs = costs,
    .allocations_after_extension = ALLOCATIONS_AFTER_EXTENSION,
    .name_holder = name_holder,
    .walk = luajit_walk,
    .name_frame = luajit_name_frame,
    .locate_frames = luajit_locate_frames,
    .dump_thread = luajit_dump_thread,
    .reports_frees = true,
};
