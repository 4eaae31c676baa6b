/* The Boehm-Demers-Weiser collector, libgc. It has no managed frames and no extensions, so every
 * stack is stressed. */
#include "interpose.h"

#include <string.h>

extern const struct adapter boehm_adapter;

enum {
    KIND_NORMAL = 1, /* libgc's number for memory that is cleared and scanned */
    /* Hits 1 to 32. A lost object shows only once its memory has been given out again, and few
     * sites are hit that often. */
    ROUNDS = 6,
};

static struct {
    const struct module *library;
    int (*is_init_called)(void);
    int (*is_disabled)(void);
    int (*thread_is_registered)(void); /* null in a build without threads */
    unsigned long (*get_gc_no)(void);
    void (*gcollect)(void);
} gc;

static const char *attach(const struct module *runtime)
{
    gc.library = runtime;
    gc.is_init_called = adapter_symbol(runtime, "GC_is_init_called");
    gc.is_disabled = adapter_symbol(runtime, "GC_is_disabled");
    gc.thread_is_registered = adapter_symbol(runtime, "GC_thread_is_registered");
    gc.get_gc_no = adapter_symbol(runtime, "GC_get_gc_no");
    gc.gcollect = adapter_symbol(runtime, "GC_gcollect");
    if (runtime->is_program)
        return "it is linked into the program, so its allocations cannot be seen; link libgc.so";
    if (!gc.is_init_called || !gc.is_disabled || !gc.get_gc_no ||
        !adapter_symbol(runtime, "GC_malloc_kind"))
        return "this version is not supported (8.0 and later are)";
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

static bool is_observed(void)
{
    return adapter_host.observing && adapter_is_attached(&boehm_adapter);
}

/* The linker marks both ends of the section that holds the hooks. */
extern const char __start_shake_boehm[] __attribute__((visibility("hidden")));
extern const char __stop_shake_boehm[] __attribute__((visibility("hidden")));

/* libgc's functions call one another through their interposers, in tail calls too, and some hold
 * the collector's lock. Only the outermost call is an allocation. */
static bool is_nested(const struct call_site *site)
{
    return adapter_module_holds(gc.library, site->pc) ||
           (site->pc >= (uintptr_t)__start_shake_boehm && site->pc < (uintptr_t)__stop_shake_boehm);
}

static void before_allocation(const struct call_site *site, size_t bytes)
{
    if (!is_observed() || is_nested(site))
        return;
    struct injection injection = adapter_allocation(&boehm_adapter, site, bytes);
    if (!injection.collections)
        return;
    unsigned long before = gc.get_gc_no();
    adapter_unobserved(collect, NULL);
    if (gc.get_gc_no() == before)
        adapter_retract(injection);
}

#define AMONG_HOOKS __attribute__((section("shake_boehm")))
#define LIST(...) __VA_ARGS__

/* The real call is no tail call, so that is_nested sees this frame. */
#define ALLOCATOR(name, parameters, arguments, bytes)                                              \
    INTERPOSE(boehm_adapter, AMONG_HOOKS void *, name, parameters)                                 \
    {                                                                                              \
        before_allocation(CALL_SITE(), bytes);                                                     \
        void *object = REAL(name)(LIST arguments);                                                 \
        __asm__ volatile("" : "+r"(object));                                                       \
        return object;                                                                             \
    }

/* With GC_DEBUG, a program calls the second. Its last arguments are a file and a line. */
#define BOTH_ALLOCATORS(name, parameters, arguments, bytes)                                        \
    ALLOCATOR(GC_##name, parameters, arguments, bytes)                                             \
    ALLOCATOR(GC_debug_##name, (LIST parameters, const char *file, int line),                      \
              (LIST arguments, file, line), bytes)

BOTH_ALLOCATORS(malloc, (size_t size), (size), size)
BOTH_ALLOCATORS(malloc_atomic, (size_t size), (size), size)
BOTH_ALLOCATORS(malloc_uncollectable, (size_t size), (size), size)
BOTH_ALLOCATORS(malloc_atomic_uncollectable, (size_t size), (size), size)
BOTH_ALLOCATORS(malloc_ignore_off_page, (size_t size), (size), size)
BOTH_ALLOCATORS(malloc_atomic_ignore_off_page, (size_t size), (size), size)
BOTH_ALLOCATORS(realloc, (void *old, size_t size), (old, size), size)
BOTH_ALLOCATORS(strdup, (const char *text), (text), text ? strlen(text) + 1 : 0)
BOTH_ALLOCATORS(strndup, (const char *text, size_t max), (text, max), strnlen(text, max) + 1)
BOTH_ALLOCATORS(gcj_malloc, (size_t size, void *type), (size, type), size)
ALLOCATOR(GC_malloc_kind, (size_t size, int kind), (size, kind), size)
ALLOCATOR(GC_generic_malloc, (size_t size, int kind), (size, kind), size)
ALLOCATOR(GC_memalign, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATOR(GC_finalized_malloc, (size_t size, const void *closure), (size, closure), size)
ALLOCATOR(GC_malloc_explicitly_typed, (size_t size, uintptr_t type), (size, type), size)
ALLOCATOR(GC_calloc_explicitly_typed, (size_t count, size_t size, uintptr_t type),
          (count, size, type), (count * size))

/* A client that keeps free lists of its own would hide most of its allocations, so under the agent
 * it gets lists of one object. */
static void *list_of_one(void **object)
{
    if (object)
        *object = NULL;
    return object;
}

INTERPOSE(boehm_adapter, AMONG_HOOKS void, GC_generic_malloc_many,
          (size_t size, int kind, void **list))
{
    if (!is_observed() || is_nested(CALL_SITE())) {
        REAL(GC_generic_malloc_many)(size, kind, list);
        return;
    }
    before_allocation(CALL_SITE(), size);
    *list = list_of_one(REAL(GC_malloc_kind)(size, kind));
}

INTERPOSE(boehm_adapter, AMONG_HOOKS void *, GC_malloc_many, (size_t size))
{
    if (!is_observed())
        return REAL(GC_malloc_many)(size);
    before_allocation(CALL_SITE(), size);
    return list_of_one(REAL(GC_malloc_kind)(size, KIND_NORMAL));
}

const struct adapter boehm_adapter = {
    .name = "Boehm GC",
    .marker = "GC_gcollect",
    .attach = attach,
    .plan = plan,
    .rounds = ROUNDS,
};
