/* Every Lua has these functions, so an interposer would also get the calls of another that is
 * loaded beside this one. The functions themselves are changed instead. */
#include "lua_api.h"

#include "lua_paced_heap.h"
#include "runtime/adapters/function_span.h"
#include "runtime/adapters/interpose.h"
#include "runtime/adapters/objects.h"
#include "runtime/adapters/thunks.h"
#include "unwind/patch/detour.h"

#include <limits.h>
#include <string.h>

enum {
    COUNT_OPTION = 3,     /* LUA_GCCOUNT */
    STEP_SIZE_OPTION = 7, /* LUA_GCSETSTEPMUL */
    /* Room for a LUA_IDSIZE of PATH_MAX. The host's stack has to hold it. */
    MAX_DEBUG_WORDS = (PATH_MAX + 128) / sizeof(uintptr_t),
    /* Lua keeps a lua_Debug on the stack, so none is larger than a usual stack. */
    MEASURING_BYTES = 8 << 20,
};

static const struct lua_runtime *owners[THUNK_COUNT];

/* Each function's first argument is a thread. Null if its runtime has been declined. */
static struct lua_state *state_in(const struct thunk_call *passage)
{
    const struct lua_runtime *runtime = owners[passage->target - thunk_targets];
    return adapter_is_attached(runtime->adapter)
               ? lua_state_of(runtime, (uintptr_t)passage->arguments[0])
               : NULL;
}

static void offer(const struct call *call, const struct thunk_call *passage, bool makes_bytes)
{
    struct lua_state *state = state_in(passage);
    if (state && state->runtime->pacing)
        lua_paced_offer(state, call, (uintptr_t)passage->arguments[0], makes_bytes);
}

static void before_object(const struct call *call, struct thunk_call *passage)
{
    offer(call, passage, false);
}

/* For a string or a userdata. */
static void before_bytes(const struct call *call, struct thunk_call *passage)
{
    offer(call, passage, true);
}

/* A null pointer becomes nil. */
static void before_push_string(const struct call *call, struct thunk_call *passage)
{
    if (passage->arguments[1])
        before_bytes(call, passage);
}

static void before_control(const struct call *call, struct thunk_call *passage)
{
    struct lua_state *state = state_in(passage);
    int option = (int)(intptr_t)passage->arguments[1];
    if (state && option == COUNT_OPTION && rule_checks() == CHECK_COUNTERS)
        counters_read(state->runtime->adapter, call);
    if (state && option == STEP_SIZE_OPTION && state->runtime->pacing)
        lua_paced_restore(state);
}

/* Finalizers run from here on, and nothing else tells them from ordinary code. */
static void before_close(const struct call *call, struct thunk_call *passage)
{
    (void)call;
    struct lua_state *state = state_in(passage);
    if (!state)
        return;
    state->now.is_closing = true;
    lua_set_finalizing(false);
}

/* The hooks that an older Lua needs are worth a search of the program's file. */
static void *symbol(const struct lua_runtime *runtime, const char *name)
{
    return runtime->shape.version == LUA_5_4 ? adapter_symbol(runtime->module, name)
                                             : adapter_any_symbol(runtime->module, name);
}

static bool hook(const struct lua_runtime *runtime, void *function, thunk_hook *before)
{
    struct function_span span = function_span_at((uintptr_t)function);
    struct thunk_target target = {thunk_before, function, .before = before};
    size_t number = span.size ? thunk_make(target) : THUNK_COUNT;
    if (number == THUNK_COUNT)
        return false;
    owners[number] = runtime;
    struct dynamic_table table = adapter_module_table(runtime->module);
    return detour_make(&table, (struct detour){span.start, span.size, thunks[number],
                                               (void *_Atomic *)&thunk_targets[number].function});
}

static bool hook_named(const struct lua_runtime *runtime, const char *name, thunk_hook *before)
{
    return hook(runtime, symbol(runtime, name), before);
}

static void hook_checks(const struct lua_runtime *runtime)
{
    bool has_all = hook_named(runtime, "lua_newthread", before_object);
    has_all &= hook_named(runtime, "lua_pushcclosure", before_object);
    has_all &= hook_named(runtime, "lua_pushfstring", before_bytes);
    has_all &= hook_named(runtime, "lua_pushlstring", before_bytes);
    has_all &= hook_named(runtime, "lua_pushstring", before_push_string);
    has_all &= hook_named(runtime, "lua_pushvfstring", before_bytes);
    if (!has_all)
        adapter_note(runtime->adapter, "some of its C API could not be hooked, so a collection "
                                       "there comes only at the next function");
}

/* Compiled as C++, Lua exports mangled names, unless its distributor has patched its headers. */
static void *find_function(const struct lua_runtime *runtime, const char *name, const char *mangled)
{
    return symbol(runtime, name) ?: symbol(runtime, mangled);
}

bool lua_api_connect(struct lua_runtime *runtime)
{
    runtime->debug_words = 0;
    runtime->get_info =
        find_function(runtime, "lua_getinfo", "_Z11lua_getinfoP9lua_StatePKcP9lua_Debug");
    runtime->get_stack =
        find_function(runtime, "lua_getstack", "_Z12lua_getstackP9lua_StateiP9lua_Debug");
    runtime->control_collector = find_function(runtime, "lua_gc", "_Z6lua_gcP9lua_Stateiz");
    if (rule_checks() == CHECK_COUNTERS || (runtime->pacing && adapter_host.mode == AGENT_GC))
        hook(runtime, runtime->control_collector, before_control);
    if (runtime->shape.version == LUA_5_4 || adapter_host.mode == AGENT_IDLE)
        return true;

    /* A state is found when it makes a table or a userdata, as the first library does. */
    void *new_table = find_function(runtime, "lua_createtable", "_Z15lua_createtableP9lua_Stateii");
    if (!hook(runtime, new_table, before_object))
        return false;
    hook_named(runtime, "lua_newuserdata", before_bytes);
    if (!runtime->pacing)
        return true;
    if (adapter_host.mode == AGENT_GC)
        hook_checks(runtime);
    return runtime->control_collector && hook_named(runtime, "lua_close", before_close);
}

/* Copies a zero-terminated text, as far as it fits and can be read. */
static void copy_text(char *to, size_t size, uintptr_t from)
{
    size_t used = 0;
    while (used < size - 1 && !memchr(to, 0, used)) {
        size_t piece = MIN_PAGE_BYTES - (from + used) % MIN_PAGE_BYTES;
        if (piece > size - 1 - used)
            piece = size - 1 - used;
        if (!memory_copy(to + used, from + used, piece))
            break;
        used += piece;
    }
    used = strnlen(to, used);
    memset(to + used, 0, size - used);
}

/* The size of this Lua's lua_Debug, or 0 if it is unknown. lua_getstack stores only which call is
 * meant, in the last word. */
static size_t debug_words(struct lua_runtime *runtime, const void *thread)
{
    uintptr_t *debug = runtime->debug_words ? NULL : memory_map(MEASURING_BYTES);
    if (!debug)
        return runtime->debug_words;
    runtime->get_stack(thread, 0, debug);
    size_t last = 0;
    while (last < MAX_DEBUG_WORDS && !debug[last])
        last++;
    memory_unmap(debug, MEASURING_BYTES);
    if (last == MAX_DEBUG_WORDS)
        adapter_note(runtime->adapter,
                     "its LUA_IDSIZE is too large, so its functions are named by file and line");
    runtime->debug_words = last + 1;
    return last + 1;
}

void lua_api_name_function(struct lua_runtime *runtime, const void *thread,
                           struct managed_name *name)
{
    size_t words = runtime->get_info && runtime->get_stack ? debug_words(runtime, thread) : 0;
    if (words <= LUA_DEBUG_NAME || words > MAX_DEBUG_WORDS)
        return;
    uintptr_t debug[words];
    debug[LUA_DEBUG_NAME] = 0;
    if (runtime->get_stack(thread, 0, debug) && runtime->get_info(thread, "n", debug) &&
        debug[LUA_DEBUG_NAME])
        copy_text(name->function, sizeof name->function, debug[LUA_DEBUG_NAME]);
}
