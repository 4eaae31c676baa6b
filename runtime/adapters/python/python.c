/* CPython 3.10 to 3.14, as a program or as libpython. docs/python.md says what is stressed. */
#include "python_frames.h"
#include "python_heap.h"
#include "python_objects.h"
#include "python_rules.h"
#include "python_runtime.h"
#include "python_threads.h"

#include <stdatomic.h>

enum {
    /* Python can make, change and drop an extension's objects with no allocation inside it. */
    ALLOCATIONS_AFTER_EXTENSION = 1000,
};

static const struct python_trigger *trigger;
static atomic_bool is_wrapped;

static const char *attach(const struct module *runtime)
{
    const char *refusal = python_runtime_open(runtime);
    if (refusal)
        return refusal;
    if (adapter_host.mode == AGENT_GC)
        trigger =
            python.layout.minor <= 11 ? &python_trigger_by_count : &python_trigger_by_pending_call;
    /* Only the `python` program has Py_BytesMain. In any other, nothing tells its own code from
     * Python's. */
    if (adapter_host.mode == AGENT_GC && runtime->is_program &&
        !adapter_symbol(runtime, "Py_BytesMain"))
        adapter_note(&python_adapter, "it is linked into the program, whose own C code is "
                                      "therefore stressed only with --all or --module");
    if (adapter_host.mode != AGENT_IDLE)
        adapter_watch_heap(&python_adapter, true);
    return NULL;
}

/* Python chooses its allocators (PYTHONMALLOC, -X dev) before it makes its first thread state. */
static void wrap_once_started(const struct call *call, void *old, void *block, size_t bytes)
{
    (void)call, (void)old, (void)block, (void)bytes;
    if (!python.running_thread() || atomic_exchange(&is_wrapped, true))
        return;
    adapter_watch_heap(&python_adapter, false);
    python_heap_wrap(trigger);
    python_objects_prepare();
}

static unsigned plan(struct chance chance)
{
    (void)chance;
    return trigger->can_collect() ? COLLECT_MINOR | COLLECT_MAJOR : 0;
}

/* A minor collection visits only the young objects, however many others there are. */
static struct collection_costs costs(uint64_t allocations)
{
    (void)allocations;
    return (struct collection_costs){.minor = 20000,
                                     .major = 60 * adapter_coarsen(python_heap_objects())};
}

/* A program that embeds Python is one too, unless it is only the `python` of a shared build. */
static bool is_extension(const struct module *module)
{
    return module != python.module && !adapter_module_imports(module, "Py_BytesMain") &&
           (adapter_module_defines(module, "PyInit") || adapter_module_imports(module, "Py"));
}

static size_t walk(const struct call *call, bool own, struct managed_frame *frames, size_t max)
{
    (void)call;
    return is_wrapped ? python_walk(own, frames, max) : 0;
}

const struct adapter python_adapter = {
    .name = "CPython",
    .marker = "PyEval_EvalCode",
    .attach = attach,
    .has_extensions = true,
    .plan = plan,
    .costs = costs,
    .is_extension = is_extension,
    .allocations_after_extension = ALLOCATIONS_AFTER_EXTENSION,
    .is_bundled = python_is_bundled,
    .saw_extension = python_rules_watch,
    .samples_hits = true,
    .name_holder = python_name_holder,
    .walk = walk,
    .name_frame = python_name_frame,
    .dump_thread = python_dump_thread,
    .describe_thread = python_describe_thread,
    .reports_frees = true,
    .saw_heap_block = wrap_once_started,
};
