/* Decides which functions get an entry point. */
#include "entry_points.h"

#include "objects.h"

/* `is_extension` reads a whole symbol table, and a module registers many functions in a row. */
static bool is_in_extension(const struct adapter *adapter, const void *function)
{
    static const struct module *last_module;
    static bool last_answer;
    const struct module *module = module_at((uintptr_t)function);
    if (module != last_module) {
        last_module = module;
        last_answer = module && adapter->is_extension(module);
    }
    return last_answer;
}

void *entry_point_wrap(const struct adapter *adapter, void *function, thunk_hook *hook)
{
    if (adapter_host.mode != AGENT_GC || !is_in_extension(adapter, function))
        return function;
    if (object_host.is_chosen(module_at((uintptr_t)function)))
        extension_noticed((uintptr_t)function, true);
    size_t number = thunk_make((struct thunk_target){thunk_at_entry, function, .before = hook});
    return number < THUNK_COUNT ? (void *)thunks[number] : function;
}
