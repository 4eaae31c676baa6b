/* Up to 3.11, CPython collects right after it has allocated a container, if the youngest
 * generation's count has passed its threshold. So an injection raises the counts and leaves the
 * rest to Python. If the object was no container, the counts are put back at the allocator's next
 * call. */
#include "python_objects.h"
#include "python_runtime.h"
#include "python_trigger.h"
#include "runtime/adapters/runtime_memory.h"
#include "unwind/base/thread_blocks.h"

enum {
    /* Python calls its allocator from a few hundred places. */
    REMEMBERED_CALLERS = 1 << 12,
};

/* All three are guarded by the GIL, which these versions share among their interpreters. */
static struct {
    struct python_collector *collector; /* null unless counts are raised */
    struct injection injection;
    int added[PYTHON_GENERATIONS];
    ptrdiff_t added_long_lived;
    ptrdiff_t collections_before;
} raised;

/* What each caller of the allocator makes is learnt from its effect on the count. */
static struct caller {
    uintptr_t pc;
    enum {
        MAKES_UNKNOWN,
        MAKES_PLAIN_OBJECTS,
        MAKES_CONTAINERS, /* at least once */
    } makes;
} callers[REMEMBERED_CALLERS];

static struct {
    struct caller *caller; /* null if a free, which may lower the count, has come since */
    const struct python_collector *collector;
    int count;
} last_allocation;

static THREAD_LOCAL bool is_poisoning;

static struct python_collector *running_collector(void)
{
    uintptr_t thread = (uintptr_t)python.running_thread();
    if (!thread)
        return NULL;
    uintptr_t interpreter = runtime_word(ACCESS_DIRECT, thread + PYTHON_THREAD_INTERPRETER);
    struct python_collector *collector =
        (void *)(interpreter + python.layout.interpreter_collector);
    return collector->youngest == &collector->generations[PYTHON_YOUNG] ? collector : NULL;
}

static ptrdiff_t collections_so_far(const struct python_collector *collector)
{
    ptrdiff_t sum = 0;
    for (int generation = PYTHON_YOUNG; generation <= PYTHON_OLD; generation++)
        sum += collector->totals[generation].collections;
    return sum;
}

static void raise_count(int generation, int least)
{
    int *count = &raised.collector->generations[generation].count;
    raised.added[generation] = *count < least ? least - *count : 0;
    *count += raised.added[generation];
}

static void raise_counts(struct python_collector *collector, struct injection injection)
{
    raised = (__typeof__(raised)){.collector = collector,
                                  .injection = injection,
                                  .collections_before = collections_so_far(collector)};
    int oldest = injection.collections & COLLECT_MAJOR ? PYTHON_OLD : PYTHON_MIDDLE;
    /* The new object takes this count over its threshold. */
    raise_count(PYTHON_YOUNG, collector->generations[PYTHON_YOUNG].threshold);
    if (collector->generations[oldest].threshold < INT32_MAX)
        raise_count(oldest, collector->generations[oldest].threshold + 1);
    /* Python puts a full collection off until the old generation has grown by a quarter. */
    if (oldest == PYTHON_OLD)
        raised.added_long_lived = collector->long_lived_total;
    collector->long_lived_pending += raised.added_long_lived;
    is_poisoning = true;
    adapter_poison_frees(true);
}

/* Winds up the last injection. Returns true if it cannot, because its collection is under way. */
static bool settle(void)
{
    struct python_collector *collector = raised.collector;
    if (collector && collector->collecting)
        return true;
    if (is_poisoning) {
        is_poisoning = false;
        adapter_poison_frees(false);
    }
    if (!collector)
        return false;
    raised.collector = NULL;
    if (collections_so_far(collector) != raised.collections_before)
        return false;
    for (int generation = PYTHON_YOUNG; generation <= PYTHON_OLD; generation++)
        collector->generations[generation].count -= raised.added[generation];
    collector->long_lived_pending -= raised.added_long_lived;
    adapter_retract(raised.injection);
    return false;
}

static void learn_from_last_allocation(const struct python_collector *collector)
{
    struct caller *caller = last_allocation.caller;
    last_allocation.caller = NULL;
    if (!caller || last_allocation.collector != collector)
        return;
    int growth = collector->generations[PYTHON_YOUNG].count - last_allocation.count;
    if (growth == 1)
        caller->makes = MAKES_CONTAINERS;
    else if (growth == 0 && caller->makes == MAKES_UNKNOWN)
        caller->makes = MAKES_PLAIN_OBJECTS;
}

static struct caller *caller_at(uintptr_t pc)
{
    struct caller *caller = &callers[adapter_mix(0, pc - python.module->bias) % REMEMBERED_CALLERS];
    if (caller->pc != pc)
        *caller = (struct caller){pc, MAKES_UNKNOWN};
    return caller;
}

static struct injection before_object(const struct call *call, size_t bytes)
{
    struct injection injection = {0};
    settle();
    struct python_collector *collector = running_collector();
    if (!collector || collector->collecting) {
        last_allocation.caller = NULL;
        return injection;
    }
    learn_from_last_allocation(collector);
    /* Only Python itself makes containers. An extension's own PyObject_Malloc never does. */
    if (!adapter_module_holds(python.module, call->pc))
        return injection;
    struct caller *caller = caller_at(call->pc);
    if (caller->makes != MAKES_PLAIN_OBJECTS)
        injection = adapter_allocation(&python_adapter, call, bytes);
    if (injection.collections) {
        python_objects_survey();
        raise_counts(collector, injection);
        return injection;
    }
    last_allocation.caller = caller;
    last_allocation.collector = collector;
    last_allocation.count = collector->generations[PYTHON_YOUNG].count;
    return injection;
}

static bool before_free(void)
{
    last_allocation.caller = NULL;
    return settle();
}

/* The conditions of _PyObject_GC_Link (in 3.10, _PyObject_GC_Alloc). A threshold too high to pass
 * turns collection off too. */
static bool can_collect(void)
{
    const struct python_collector *collector = running_collector();
    int threshold = collector->generations[PYTHON_YOUNG].threshold;
    return python.is_initialized() && collector->enabled && threshold != 0 &&
           threshold != INT32_MAX && !python.error_occurred();
}

const struct python_trigger python_trigger_by_count = {can_collect, before_object, before_free};
