/* The malloc family. Each function passes its call on to the allocator that the program would have
 * used; the rest are left alone.
 *
 * An exported function is one jump through `route`, which leads straight to the allocator while
 * the agent has nothing to do. The jump keeps the program's return address for THIS_CALL(), so
 * this file is always compiled with tail calls. */
#include "heap_hooks.h"

#include "agent/heap/following.h"
#include "agent/heap/sanitizer.h"
#include "agent/heap/scrubbing.h"
#include "block_care.h"
#include "new_hooks.h"
#include "runtime/adapters/adapters.h"
#include "runtime/adapters/guarded_pages.h"
#include "unwind/base/likely.h"
#include "unwind/patch/patcher.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

struct allocator {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*valloc)(size_t);
    void *(*pvalloc)(size_t);
    void (*free)(void *);
};

enum duty {
    FIND_ALLOCATOR = 1 << 0,
    ATTACH_RUNTIME = 1 << 1,
    OBSERVE = 1 << 2,
    SHOW_BLOCKS = 1 << 3,
    TEND_BLOCKS = 1 << 4, /* in a run of `gc` that may inject */
    FOLLOW_FREES = 1 << 5,
};

static _Atomic unsigned duties = FIND_ALLOCATOR;
static struct allocator real;
static const struct allocator hooked;
static struct allocator route;
static uintptr_t loader_start, loader_size;
/* A search for leaks must take the loader's blocks for roots, and LeakSanitizer's tells them by
 * their caller. They are then not followed, so their hooks end in a tail call. */
static bool spares_loader;
static size_t (*next_usable_size)(void *);

static void *idle_calloc(size_t count, size_t size);

static void set_duty(enum duty duty, bool on)
{
    if (on)
        duties |= duty;
    else
        duties &= ~(unsigned)duty;
    /* Another thread may be changing them too. */
    unsigned now = duties, routed;
    do {
        routed = now;
        struct allocator chosen = routed ? hooked : real;
        if (!routed)
            chosen.calloc = idle_calloc;
        if (!(routed & (FIND_ALLOCATOR | TEND_BLOCKS | FOLLOW_FREES)))
            chosen.free = real.free;
        route = chosen;
        atomic_thread_fence(memory_order_seq_cst);
    } while ((now = duties) != routed);
}

/* The first allocation comes before any thread. dlsym allocates only when it fails. */
static void find_allocator(void)
{
#define FIND(name) real.name = dlsym(RTLD_NEXT, #name)
    FIND(malloc);
    FIND(calloc);
    FIND(realloc);
    FIND(memalign);
    FIND(aligned_alloc);
    FIND(posix_memalign);
    FIND(valloc);
    FIND(pvalloc);
    FIND(free);
#undef FIND
    next_usable_size = dlsym(RTLD_NEXT, "malloc_usable_size");
    set_duty(FIND_ALLOCATOR, false);
}

static bool is_in_loader(uintptr_t pc)
{
    return pc - loader_start < loader_size;
}

__attribute__((noinline)) static void do_rare_duties(const struct call *call)
{
    int saved_errno = errno;
    if (duties & FIND_ALLOCATOR)
        find_allocator();
    if (duties & ATTACH_RUNTIME && !is_in_loader(call->pc) && !adapters_attach_pending())
        set_duty(ATTACH_RUNTIME, false);
    errno = saved_errno;
}

static inline struct allocation before_allocation(const struct call *call, size_t bytes)
{
    if (UNLIKELY(duties & (FIND_ALLOCATOR | ATTACH_RUNTIME)))
        do_rare_duties(call);
    if (!(duties & OBSERVE))
        return (struct allocation){0};
    struct allocation allocation = allocation_observe(call, bytes);
    if (UNLIKELY(spares_loader) && is_in_loader(call->pc))
        allocation.site = 0;
    return allocation;
}

static void *no_memory(void)
{
    errno = ENOMEM;
    return NULL;
}

static inline void *tended(const struct call *call, void *block, size_t size)
{
    if (duties & TEND_BLOCKS)
        block = block_care_adopt(call, block, size);
    __asm__ volatile("" ::: "memory"); /* `call` must outlive the call */
    return block;
}

static inline void *shown(const struct call *call, void *old, void *block, size_t size)
{
    if (duties & SHOW_BLOCKS)
        adapters_show_heap_block(call, old, block, size);
    return tended(call, block, size);
}

static void *hooked_malloc(size_t size)
{
    struct allocation allocation = before_allocation(THIS_CALL(), size);
    if (allocation.must_fail)
        return no_memory();
    if (allocation.site)
        return shown(THIS_CALL(), NULL,
                     following_add(allocation, real.malloc(scrubbing_padded(size)), size), size);
    if (duties & (SHOW_BLOCKS | TEND_BLOCKS))
        return shown(THIS_CALL(), NULL, real.malloc(size), size);
    return real.malloc(size);
}

static inline void *resize_followed(struct allocation allocation, void *old, struct block taken,
                                    size_t size)
{
    void *block = scrubbing_is_on && taken.label ? scrubbing_resize(old, taken.bytes, size)
                  : allocation.site              ? real.realloc(old, scrubbing_padded(size))
                                                 : real.realloc(old, size);
    if (!block && size)
        live_heap_put_back(HEAP_OF_MALLOC, old, taken);
    return following_add(allocation, block, size);
}

static void *hooked_realloc(void *old, size_t size)
{
    bool only_frees = old && size == 0;
    struct allocation allocation =
        only_frees ? (struct allocation){0} : before_allocation(THIS_CALL(), size);
    if (allocation.must_fail)
        return no_memory();
    struct block taken = duties & FOLLOW_FREES ? following_take(old) : (struct block){0};
    if (allocation.site || taken.label)
        return shown(THIS_CALL(), old, resize_followed(allocation, old, taken, size), size);
    if (duties & TEND_BLOCKS)
        return shown(THIS_CALL(), old, block_care_resize(old, size), size);
    if (duties & SHOW_BLOCKS)
        return shown(THIS_CALL(), old, real.realloc(old, size), size);
    return real.realloc(old, size);
}

/* dlopen calls calloc before it maps each module, and again before it binds their symbols. */
static void notice_modules(void)
{
    if (_r_debug.r_state == RT_ADD && adapters_notice_modules())
        set_duty(ATTACH_RUNTIME, true);
}

static void *hooked_calloc(size_t count, size_t size)
{
    size_t bytes;
    bool overflows = __builtin_mul_overflow(count, size, &bytes);
    struct allocation allocation = before_allocation(THIS_CALL(), overflows ? 0 : bytes);
    if (allocation.must_fail)
        return no_memory();
    if (is_in_loader(THIS_CALL()->pc))
        notice_modules();
    if (allocation.site && !overflows)
        return following_add(allocation, real.calloc(1, scrubbing_padded(bytes)), bytes);
    if (duties & TEND_BLOCKS)
        return tended(THIS_CALL(), real.calloc(count, size), bytes);
    return real.calloc(count, size);
}

static void *idle_calloc(size_t count, size_t size)
{
    if (UNLIKELY(is_in_loader((uintptr_t)__builtin_return_address(0))))
        return hooked.calloc(count, size);
    return real.calloc(count, size);
}

static struct allocation before_aligned(const struct call *call, size_t bytes)
{
    return new_hooks_cover(call->pc) ? (struct allocation){0} : before_allocation(call, bytes);
}

/* These get no padding, as some allocators want the size to be a multiple of the alignment. */
#define RETURN_ALIGNED(size, block)                                                                \
    struct allocation allocation = before_aligned(THIS_CALL(), size);                              \
    if (allocation.must_fail)                                                                      \
        return no_memory();                                                                        \
    return allocation.site ? following_add(allocation, block, size) : block

static void *hooked_memalign(size_t alignment, size_t size)
{
    RETURN_ALIGNED(size, real.memalign(alignment, size));
}

static void *hooked_aligned_alloc(size_t alignment, size_t size)
{
    RETURN_ALIGNED(size, real.aligned_alloc(alignment, size));
}

static void *hooked_valloc(size_t size)
{
    RETURN_ALIGNED(size, real.valloc(size));
}

static void *hooked_pvalloc(size_t size)
{
    RETURN_ALIGNED(size, real.pvalloc(size));
}

static int hooked_posix_memalign(void **block, size_t alignment, size_t size)
{
    struct allocation allocation = before_aligned(THIS_CALL(), size);
    if (!allocation.site)
        return allocation.must_fail ? ENOMEM : real.posix_memalign(block, alignment, size);
    int error = real.posix_memalign(block, alignment, size);
    if (!error)
        following_add(allocation, *block, size);
    return error;
}

static void hooked_free(void *block)
{
    if (!block)
        return;
    if (duties & FIND_ALLOCATOR)
        find_allocator();
    if (duties & TEND_BLOCKS)
        block_care_free(block);
    else if (!(duties & FOLLOW_FREES) || following_free(block))
        real.free(block);
}

#define HOOKS                                                                                      \
    {                                                                                              \
        hooked_malloc, hooked_calloc, hooked_realloc, hooked_memalign, hooked_aligned_alloc,       \
            hooked_posix_memalign, hooked_valloc, hooked_pvalloc, hooked_free                      \
    }
static const struct allocator hooked = HOOKS;
static struct allocator route = HOOKS;

EXPORT void *malloc(size_t size)
{
    return route.malloc(size);
}

EXPORT void *calloc(size_t count, size_t size)
{
    return route.calloc(count, size);
}

EXPORT void *realloc(void *old, size_t size)
{
    return route.realloc(old, size);
}

EXPORT void *memalign(size_t alignment, size_t size)
{
    return route.memalign(alignment, size);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    return route.aligned_alloc(alignment, size);
}

EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
    return route.posix_memalign(block, alignment, size);
}

EXPORT void *valloc(size_t size)
{
    return route.valloc(size);
}

EXPORT void *pvalloc(size_t size)
{
    return route.pvalloc(size);
}

EXPORT void free(void *block)
{
    route.free(block);
}

static size_t hooked_usable_size(void *block)
{
    if (duties & FIND_ALLOCATOR)
        find_allocator();
    return guarded_pages_hold(block) ? guarded_block_size(block) : next_usable_size(block);
}

EXPORT size_t malloc_usable_size(void *block)
{
    return hooked_usable_size(block);
}

/* Like glibc's own reallocarray, this calls whichever realloc the program binds, which may be the
 * program's. */
static void *hooked_reallocarray(void *old, size_t count, size_t size)
{
    static void *(*volatile const bound_realloc)(void *, size_t) = realloc;
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? no_memory() : bound_realloc(old, bytes);
}

EXPORT void *reallocarray(void *old, size_t count, size_t size)
{
    return hooked_reallocarray(old, count, size);
}

void heap_hooks_watch(bool on)
{
    set_duty(SHOW_BLOCKS, on);
}

/* Makes libc's own symbol for `function` lead to `hook`, if that is what the hook calls. */
static bool stand_in(const struct dynamic_table *libc, const char *name, const void *function,
                     const void *hook)
{
    Elf64_Sym *symbol = dynamic_table_find(libc, name);
    if (!symbol)
        return false;
    struct patcher patcher = {0};
    if (libc->bias + symbol->st_value == (uintptr_t)function)
        patcher_store(&patcher, libc, &symbol->st_value, (uintptr_t)hook - libc->bias);
    patcher_finish(&patcher);
    return libc->bias + symbol->st_value == (uintptr_t)hook;
}

/* Called for the first module only. The loader's lock keeps two threads from patching one page. */
static int stand_in_for_all(struct dl_phdr_info *first, size_t size, void *has_all)
{
    (void)first, (void)size;
    struct dl_find_object found;
    if (_dl_find_object((void *)gnu_get_libc_version(), &found) != 0)
        return 1;
    struct dynamic_table libc = dynamic_table_at(found.dlfo_link_map->l_addr, found.dlfo_map_start);
#define STAND_IN(name) stand_in(&libc, #name, real.name, hooked.name)
    *(bool *)has_all =
        STAND_IN(malloc) && STAND_IN(calloc) && STAND_IN(realloc) && STAND_IN(memalign) &&
        STAND_IN(aligned_alloc) && STAND_IN(posix_memalign) && STAND_IN(valloc) &&
        STAND_IN(pvalloc) && (!(duties & (TEND_BLOCKS | FOLLOW_FREES)) || STAND_IN(free)) &&
        (!(duties & TEND_BLOCKS) ||
         stand_in(&libc, "malloc_usable_size", next_usable_size, hooked_usable_size));
#undef STAND_IN
    return 1;
}

bool heap_hooks_stand_in_for_libc(void)
{
    bool has_all = false;
    dl_iterate_phdr(stand_in_for_all, &has_all);
    return has_all;
}

static struct real_heap real_heap(void)
{
    bool knows_sizes = module_at((uintptr_t)next_usable_size) == module_at((uintptr_t)real.free);
    return (struct real_heap){real.malloc, real.realloc, real.free,
                              knows_sizes ? next_usable_size : NULL};
}

static void start_following(void)
{
    bool seeks_leaks = agent.mode == AGENT_OOM, has_sanitizer = sanitizer_leak_checker() != NULL;
    spares_loader = seeks_leaks || has_sanitizer;
    if (seeks_leaks && !has_sanitizer)
        scrubbing_start(real_heap());
    if (seeks_leaks && !sanitizer_is_loaded() &&
        module_at((uintptr_t)real.free) != module_at((uintptr_t)gnu_get_libc_version()))
        agent.table->heap.hides_leaks = true;
    set_duty(FOLLOW_FREES, true);
}

/* Without the functions that free, blocks that are gone would pass for leaks. */
static void divert_linked_sanitizer(void)
{
#define DIVERT(name) sanitizer_divert(#name, hooked.name, (void *_Atomic *)&real.name)
    void *_Atomic unused = NULL;
    sanitizer_divert("reallocarray", hooked_reallocarray, &unused);
    if (!DIVERT(free) || !DIVERT(realloc))
        agent.table->heap.is_inexact = true;
    DIVERT(malloc);
    DIVERT(calloc);
    DIVERT(memalign);
    DIVERT(aligned_alloc);
    DIVERT(posix_memalign);
    DIVERT(valloc);
    DIVERT(pvalloc);
#undef DIVERT
}

void heap_hooks_start(void)
{
    if (duties & FIND_ALLOCATOR)
        find_allocator();
    if (agent.mode == AGENT_GC) {
        block_care_start(real_heap());
        set_duty(TEND_BLOCKS, agent.orders.injections != INJECT_NOWHERE);
    }
    if (agent_observes_heap() && sanitizer_links_in_allocator())
        divert_linked_sanitizer();
    if (agent.orders.follows_frees)
        start_following();
    struct dl_find_object loader;
    if (_dl_find_object((void *)_r_debug.r_brk, &loader) == 0) {
        loader_start = (uintptr_t)loader.dlfo_map_start;
        loader_size = (uintptr_t)loader.dlfo_map_end - loader_start;
    }
    set_duty(OBSERVE, agent_observes_heap());
}
