/* Hands out the thunks. */
#include "entry_points.h"

#include "entry_thunks.h"

static size_t thunks_used;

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

void *entry_point_wrap(const struct adapter *adapter, void *function, entry_handler *handler)
{
    if (adapter_host.mode != AGENT_GC || !is_in_extension(adapter, function))
        return function;
    size_t thunk = 0;
    while (thunk < thunks_used && entry_thunk_targets[thunk].function != function)
        thunk++;
    if (thunk == ENTRY_THUNK_COUNT)
        return function;
    if (thunk == thunks_used)
        entry_thunk_targets[thunks_used++] = (struct entry_target){function, handler};
    return (void *)entry_thunks[thunk];
}

uintptr_t entry_point_unwrap(uintptr_t address)
{
    size_t thunk = (address - (uintptr_t)entry_thunks) / ENTRY_THUNK_BYTES;
    return thunk < ENTRY_THUNK_COUNT ? (uintptr_t)entry_thunk_targets[thunk].function : address;
}
