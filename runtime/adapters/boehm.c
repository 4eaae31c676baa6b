/* The Boehm-Demers-Weiser collector, libgc. It has no managed frames and no extensions, so every
 * stack is stressed. */
#include "interpose.h"

extern const struct adapter boehm_adapter;

static struct {
    int (*is_init_called)(void);
    int (*is_disabled)(void);
    int (*thread_is_registered)(void); /* null in a build without threads */
    unsigned long (*get_gc_no)(void);
    void (*gcollect)(void);
} gc;

static const char *attach(const struct module *runtime)
{
    gc.is_init_called = adapter_symbol(runtime, "GC_is_init_called");
    gc.is_disabled = adapter_symbol(runtime, "GC_is_disabled");
    gc.thread_is_registered = adapter_symbol(runtime, "GC_thread_is_registered");
    gc.get_gc_no = adapter_symbol(runtime, "GC_get_gc_no");
    gc.gcollect = adapter_symbol(runtime, "GC_gcollect");
    if (runtime->is_program)
        return "it is linked into the program, so its allocations cannot be seen; link libgc.so";
    if (!gc.is_init_called || !gc.is_disabled || !gc.get_gc_no)
        return "this version is not supported (7.6 and later are)";
    return NULL;
}

static unsigned plan(struct chance chance)
{
    (void)chance;
    bool legal = gc.is_init_called() && !gc.is_disabled() &&
                 (!gc.thread_is_registered || gc.thread_is_registered());
    return legal ? COLLECT_MAJOR : 0;
}

static void collect(void *unused)
{
    (void)unused;
    gc.gcollect();
}

static void before_allocation(const struct call_site *site, size_t bytes)
{
    if (!adapter_host.observing || !adapter_is_attached(&boehm_adapter))
        return;
    struct injection injection = adapter_allocation(&boehm_adapter, site, bytes);
    if (!injection.collections)
        return;
    unsigned long before = gc.get_gc_no();
    adapter_unobserved(collect, NULL);
    if (gc.get_gc_no() == before)
        adapter_retract(injection);
}

INTERPOSE(boehm_adapter, void *, GC_malloc, (size_t bytes))
{
    before_allocation(CALL_SITE(), bytes);
    return REAL(GC_malloc)(bytes);
}

const struct adapter boehm_adapter = {
    .name = "Boehm GC",
    .marker = "GC_gcollect",
    .attach = attach,
    .plan = plan,
};
