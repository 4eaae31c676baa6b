/* The Boehm-Demers-Weiser collector, libgc. It has no managed frames and no extensions, so every
 * stack is stressed. */
#include "boehm_objects.h"
#include "runtime/adapters/interpose.h"
#include "unwind/base/thread_blocks.h"

#include <string.h>
#include <wchar.h>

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
    int (*is_manual)(void);            /* null before 8.2 */
    unsigned long (*get_gc_no)(void);
    size_t (*get_heap_size)(void);
    void (*gcollect)(void);
} gc;

/* A program that is linked with libgc.a seldom exports it. */
static void prepare(void)
{
    const struct module *program = adapter_host.observing ? adapter_program() : NULL;
    void *marker = program ? adapter_any_symbol(program, boehm_adapter.marker) : NULL;
    if (marker)
        adapter_adopt(&boehm_adapter, (uintptr_t)marker);
}

static const char *attach(const struct module *runtime)
{
    gc.library = runtime;
    gc.is_init_called = adapter_any_symbol(runtime, "GC_is_init_called");
    gc.is_disabled = adapter_any_symbol(runtime, "GC_is_disabled");
    gc.thread_is_registered = adapter_any_symbol(runtime, "GC_thread_is_registered");
    gc.is_manual = adapter_any_symbol(runtime, "GC_get_disable_automatic_collection");
    gc.get_gc_no = adapter_any_symbol(runtime, "GC_get_gc_no");
    gc.get_heap_size = adapter_any_symbol(runtime, "GC_get_heap_size");
    gc.gcollect = adapter_any_symbol(runtime, "GC_gcollect");
    if (!gc.is_init_called || !gc.is_disabled || !gc.get_gc_no || !gc.get_heap_size ||
        !adapter_any_symbol(runtime, "GC_malloc_kind"))
        return "this version is not supported (8.0 and later are)";
    if (objects_are_tracked())
        boehm_objects_prepare(runtime);
    return NULL;
}

static unsigned plan(struct chance chance)
{
    (void)chance;
    bool legal = gc.is_init_called() && !gc.is_disabled() &&
                 (!gc.thread_is_registered || gc.thread_is_registered()) &&
                 (!gc.is_manual || !gc.is_manual());
    return legal ? COLLECT_MAJOR : 0;
}

static struct collection_costs costs(uint64_t allocations)
{
    (void)allocations;
    const uint64_t roots = 100000;
    return (struct collection_costs){.major = roots + 2 * adapter_coarsen(gc.get_heap_size())};
}

static void collect(void *unused)
{
    (void)unused;
    if (objects_are_tracked())
        boehm_objects_survey(gc.gcollect);
    else
        gc.gcollect();
}

static bool is_observed(void)
{
    return adapter_host.observing && adapter_is_attached(&boehm_adapter);
}

/* The linker marks both ends of the section that holds the hooks. */
extern const char __start_shake_boehm[] __attribute__((visibility("hidden")));
extern const char __stop_shake_boehm[] __attribute__((visibility("hidden")));

/* The hook whose real function is running. A finalizer may longjmp out of it, so this counts only
 * while that frame is near and looks the same. */
static THREAD_LOCAL struct running_hook {
    const struct call *call;
    uintptr_t pc;
} running;

/* libgc's functions call one another through their interposers, in tail calls too. Only the
 * outermost call is an allocation. Inside a program, a caller's module does not tell. */
static bool is_nested(const struct call *call)
{
    if (gc.library->is_program)
        return (uintptr_t)running.call - (uintptr_t)call - 1 < MIN_PAGE_BYTES &&
               running.call->pc == running.pc && call_sp(running.call) > call_sp(call);
    return adapter_module_holds(gc.library, call->pc) ||
           (call->pc >= (uintptr_t)__start_shake_boehm && call->pc < (uintptr_t)__stop_shake_boehm);
}

static void before_allocation(const struct call *call, size_t bytes)
{
    if (!is_observed() || is_nested(call))
        return;
    struct injection injection = adapter_allocation(&boehm_adapter, call, bytes);
    if (!injection.collections)
        return;
    unsigned long before = gc.get_gc_no();
    adapter_unobserved(collect, NULL);
    if (gc.get_gc_no() == before)
        adapter_retract(injection);
}

static void after_allocation(const struct call *call, const void *object, size_t bytes)
{
    if (objects_are_tracked() && is_observed() && !is_nested(call))
        boehm_object_made(call, object, bytes);
}

#define AMONG_HOOKS __attribute__((section("shake_boehm")))
#define LIST(...) __VA_ARGS__

/* Runs a hook's real function. That is no tail call, so that is_nested sees the hook's frame. */
#define WHILE_RUNNING(statement)                                                                   \
    struct running_hook outer = running;                                                           \
    running = (struct running_hook){THIS_CALL(), THIS_CALL()->pc};                                 \
    statement;                                                                                     \
    running = outer

#define ALLOCATOR_OF(result, made, name, parameters, arguments, bytes)                             \
    INTERPOSE(boehm_adapter, AMONG_HOOKS result, name, parameters)                                 \
    {                                                                                              \
        size_t wanted = (bytes);                                                                   \
        before_allocation(THIS_CALL(), wanted);                                                    \
        WHILE_RUNNING(result answer = REAL(name)(LIST arguments));                                 \
        after_allocation(THIS_CALL(), made, wanted);                                               \
        __asm__ volatile("" ::: "memory");                                                         \
        return answer;                                                                             \
    }

#define ALLOCATOR(...) ALLOCATOR_OF(void *, answer, __VA_ARGS__)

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
BOTH_ALLOCATORS(malloc_stubborn, (size_t size), (size), size)
BOTH_ALLOCATORS(generic_or_special_malloc, (size_t size, int kind), (size, kind), size)
BOTH_ALLOCATORS(wcsdup, (const wchar_t *text), (text), (wcslen(text) + 1) * sizeof *text)
ALLOCATOR(GC_debug_malloc_replacement, (size_t size), (size), size)
ALLOCATOR(GC_debug_realloc_replacement, (void *old, size_t size), (old, size), size)
ALLOCATOR(GC_gcj_malloc_ignore_off_page, (size_t size, void *type), (size, type), size)
ALLOCATOR(GC_generic_malloc_ignore_off_page, (size_t size, int kind), (size, kind), size)
ALLOCATOR(GC_generic_malloc_uncollectable, (size_t size, int kind), (size, kind), size)
ALLOCATOR(GC_malloc_kind_global, (size_t size, int kind), (size, kind), size)
ALLOCATOR(GC_malloc_kind, (size_t size, int kind), (size, kind), size)
ALLOCATOR(GC_generic_malloc, (size_t size, int kind), (size, kind), size)
ALLOCATOR(GC_memalign, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATOR(GC_finalized_malloc, (size_t size, const void *closure), (size, closure), size)
ALLOCATOR(GC_malloc_explicitly_typed, (size_t size, uintptr_t type), (size, type), size)
ALLOCATOR(GC_malloc_explicitly_typed_ignore_off_page, (size_t size, uintptr_t type), (size, type),
          size)
ALLOCATOR_OF(int, answer ? NULL : *object, GC_posix_memalign,
             (void **object, size_t alignment, size_t size), (object, alignment, size), size)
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
    if (!is_observed() || is_nested(THIS_CALL())) {
        REAL(GC_generic_malloc_many)(size, kind, list);
        return;
    }
    before_allocation(THIS_CALL(), size);
    WHILE_RUNNING(*list = list_of_one(REAL(GC_malloc_kind)(size, kind)));
    after_allocation(THIS_CALL(), *list, size);
    __asm__ volatile("" ::: "memory");
}

INTERPOSE(boehm_adapter, AMONG_HOOKS void *, GC_malloc_many, (size_t size))
{
    if (!is_observed())
        return REAL(GC_malloc_many)(size);
    before_allocation(THIS_CALL(), size);
    WHILE_RUNNING(void *object = REAL(GC_malloc_kind)(size, KIND_NORMAL));
    after_allocation(THIS_CALL(), object, size);
    return list_of_one(object);
}

const struct adapter boehm_adapter = {
    .name = "Boehm GC",
    .marker = "GC_gcollect",
    .inner_calls = {.modes = 1 << AGENT_SITES | 1 << AGENT_GC, .unseen = INLINED_CALLS_NOTE},
    .prepare = prepare,
    .attach = attach,
    .plan = plan,
    .costs = costs,
    .rounds = ROUNDS,
    .name_holder = boehm_name_holder,
};
