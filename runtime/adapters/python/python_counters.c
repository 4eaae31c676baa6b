/* A built-in function is called through its entry in its module's table, which gets a thunk. */
#include "python_counters.h"

#include "python_runtime.h"
#include "runtime/adapters/objects.h"
#include "runtime/adapters/thunks.h"

static void on_read(const struct call *call, struct thunk_call *passage)
{
    (void)passage;
    counters_read(&python_adapter, call);
}

static void watch(struct python_method *method)
{
    size_t number =
        method
            ? thunk_make((struct thunk_target){thunk_before, method->function, .before = on_read})
            : THUNK_COUNT;
    if (number < THUNK_COUNT)
        method->function = (void *)thunks[number];
}

/* `sys` has no table that is exported, so its function is looked up once Python has started. */
static int watch_sys(void *unused)
{
    (void)unused;
    const size_t method_offset = 16; /* PyCFunctionObject.m_ml */
    char *(*get_object)(const char *) = adapter_symbol(python.module, "PySys_GetObject");
    char *function = get_object ? get_object("getallocatedblocks") : NULL;
    if (function && ((struct python_object *)function)->type ==
                        adapter_variable(python.module, "PyCFunction_Type"))
        watch(*(struct python_method **)(function + method_offset));
    return 0;
}

void python_counters_watch(void)
{
    static const char *const readers[] = {"get_stats", "get_count", "get_objects"};
    static bool is_watching;
    if (is_watching || !python_runs_main_interpreter())
        return;
    is_watching = true;
    for (size_t i = 0; i < sizeof readers / sizeof *readers; i++)
        watch(python_method_of_gc(readers[i]));
    python.add_pending_call(python.main_interpreter(), watch_sys, NULL, 0);
}
