/* From 3.12, CPython collects only where it handles pending work, between two bytecodes. So an
 * injection adds a pending call that collects. */
#include "python_objects.h"
#include "python_runtime.h"
#include "python_trigger.h"
#include "unwind/base/thread_blocks.h"

/* One pending call serves all the allocations up to the next bytecode. The main interpreter's GIL
 * guards these two variables. */
static struct injection scheduled;
static bool is_any_collecting;

static THREAD_LOCAL bool is_collecting;

/* Calls a function of the gc module, none of which needs the module itself. An import would show in
 * sys.modules, and could wait for a lock. Returns a new reference, or null. */
static void *call_gc(const char *name, const char *format, int argument)
{
    const struct python_method *method = python_method_of_gc(name);
    void *function = method ? python.new_function(method, NULL, NULL) : NULL;
    void *result = function ? python.call(function, format, argument) : NULL;
    python.release(function);
    python.clear_error();
    return result;
}

/* gc.set_threshold(0) turns collection off, as gc.disable() does. */
static bool collects_by_itself(void)
{
    void *thresholds = python.gc_is_enabled() ? call_gc("get_threshold", NULL, 0) : NULL;
    bool result = thresholds && python.is_true(python.tuple_get(thresholds, 0));
    python.release(thresholds);
    return result;
}

static void collect(void *argument)
{
    const struct injection *injection = argument;
    int generation = injection->collections & COLLECT_MAJOR ? PYTHON_OLD : PYTHON_MIDDLE;
    void *result = NULL;
    if (!python.error_occurred() && collects_by_itself()) {
        python_objects_survey();
        result = call_gc("collect", "i", generation);
    }
    if (!result)
        adapter_retract(*injection);
    python.release(result);
}

static int run_pending_collection(void *unused)
{
    (void)unused;
    struct injection injection = scheduled;
    scheduled = (struct injection){0};
    is_collecting = is_any_collecting = true;
    adapter_poison_frees(true);
    adapter_unobserved(collect, &injection);
    adapter_poison_frees(false);
    is_collecting = is_any_collecting = false;
    return 0;
}

static bool schedule(struct injection injection)
{
    const int on_any_thread = 0;
    if (!scheduled.collections)
        return python.add_pending_call(python.main_interpreter(), run_pending_collection, NULL,
                                       on_any_thread) == 0;
    bool is_stronger = injection.collections & ~scheduled.collections & COLLECT_MAJOR;
    if (is_stronger)
        adapter_retract(scheduled);
    return is_stronger;
}

static struct injection before_object(const struct call *call, size_t bytes)
{
    if (is_collecting)
        return (struct injection){0};
    struct injection injection = adapter_allocation(&python_adapter, call, bytes);
    if (injection.collections && (is_any_collecting || !schedule(injection))) {
        adapter_retract(injection);
        injection.collections = 0;
    }
    if (injection.collections)
        scheduled = injection;
    return injection;
}

static bool before_free(void)
{
    return is_collecting;
}

/* Another interpreter may end before it runs its pending calls, so only the main one counts. */
static bool can_collect(void)
{
    return python_runs_main_interpreter() && python.gc_is_enabled();
}

const struct python_trigger python_trigger_by_pending_call = {can_collect, before_object,
                                                              before_free};
