/* From 3.12, CPython collects only where it handles pending work, between two bytecodes. So an
 * injection adds a pending call that collects. */
#include "python_runtime.h"
#include "python_trigger.h"
#include "runtime_memory.h"
#include "thread_pool.h"

#include <stdatomic.h>

/* One call serves all the allocations up to the next bytecode. */
static atomic_bool is_scheduled;
static struct injection scheduled;
static THREAD_LOCAL bool is_collecting;

/* gc.set_threshold(0) turns collection off. A program that has not imported gc has not done so. */
static bool has_threshold(void)
{
    void *modules = python.sys_get("modules");
    void *gc = modules ? python.dict_get(modules, "gc") : NULL;
    if (!gc)
        return true;
    void *thresholds = python.call_method(gc, "get_threshold", NULL);
    void *youngest = thresholds ? python.tuple_get(thresholds, 0) : NULL;
    bool result = youngest && python.is_true(youngest) == 1;
    python.release(thresholds);
    python.clear_error();
    return result;
}

static void collect(void *unused)
{
    (void)unused;
    is_collecting = true;
    adapter_poison_frees(true);
    if (python.gc_is_enabled() && !python.error_occurred() && has_threshold())
        python.gc_collect();
    else
        adapter_retract(scheduled);
    adapter_poison_frees(false);
    is_collecting = false;
}

static int run_pending_collection(void *unused)
{
    adapter_unobserved(collect, unused);
    is_scheduled = false;
    return 0;
}

static bool before_object(const struct call_site *site, size_t bytes)
{
    if (is_collecting)
        return false;
    struct injection injection = adapter_allocation(&python_adapter, site, bytes);
    if (!injection.collections)
        return false;
    if (!atomic_exchange(&is_scheduled, true)) {
        const int on_any_thread = 0;
        scheduled = injection;
        if (python.add_pending_call(python.main_interpreter(), run_pending_collection, NULL,
                                    on_any_thread) == 0)
            return true;
        is_scheduled = false;
    }
    adapter_retract(injection);
    return false;
}

static bool before_free(void)
{
    return is_collecting;
}

/* Another interpreter may end before it runs its pending calls, so only the main one is stressed.
 */
static unsigned plan(struct chance chance)
{
    (void)chance;
    uintptr_t thread = (uintptr_t)python.running_thread();
    bool legal = thread && python.is_initialized() &&
                 runtime_word(ACCESS_DIRECT, thread + PYTHON_THREAD_INTERPRETER) ==
                     (uintptr_t)python.main_interpreter() &&
                 python.gc_is_enabled();
    return legal ? COLLECT_MAJOR : 0;
}

const struct python_trigger python_trigger_by_pending_call = {plan, before_object, before_free};
