/* Every Lua has a lua_gc, so an interposer would also get the calls of another that is loaded
 * beside this one. The function itself is changed instead. */
#include "lua_counters.h"

#include "lua_heap.h"
#include "lua_runtime.h"
#include "runtime/adapters/function_span.h"
#include "runtime/adapters/objects.h"
#include "unwind/patch/detour.h"

enum {
    COUNT_OPTION = 3 /* LUA_GCCOUNT */
};

typedef int collector_control(struct lua_thread *thread, int option, ...);

static void *_Atomic real_gc;

/* No option has more than three arguments, and a variadic call passes them as any other does. */
static int on_gc(struct lua_thread *thread, int option, int first, int second, int third)
{
    if (option == COUNT_OPTION && lua_heap_allocating_state() == (const void *)thread->global)
        counters_read(&lua_adapter, THIS_CALL());
    return ((collector_control *)real_gc)(thread, option, first, second, third);
}

void lua_counters_watch(void *lua_gc)
{
    if (rule_checks() != CHECK_COUNTERS || !lua_gc)
        return;
    struct dynamic_table table = adapter_module_table(lua.module);
    struct function_span function = function_span_at((uintptr_t)lua_gc);
    if (function.size)
        detour_make(&table, (struct detour){function.start, function.size, on_gc, &real_gc});
}
