/* C++'s operator new and delete. The C++ library's own call malloc and free, where the agent sees
 * them anyway. These hooks are for an allocator such as jemalloc, whose operators do not. In a
 * program that starts without C++ they hide, so that a plugin still binds the operator new that it
 * brings along. */
#include "new_hooks.h"

#include "agent/heap/following.h"
#include "agent/heap/sanitizer.h"
#include "runtime/adapters/exports.h"

#include <dlfcn.h>

/* Stands in for an adapter in the list of interposers. */
static const struct adapter operator_new;

static bool is_observed;
static struct dl_find_object allocator; /* if that is a library, and it is */
static void *(*get_new_handler)(void);
static void (*throw_bad_alloc)(void);

static struct allocation observe(const struct call *call, size_t size)
{
    return is_observed ? allocation_observe(call, size) : (struct allocation){0};
}

/* Does what operator new does after one failed attempt, and returns the size for the next. A
 * sanitizer reports a size that no allocator has, so that is the last resort to make it throw. */
static size_t size_after_failure(size_t size)
{
    void (*handler)(void) = get_new_handler ? get_new_handler() : NULL;
    if (!handler && throw_bad_alloc)
        throw_bad_alloc();
    if (!handler)
        return PTRDIFF_MAX;
    handler();
    return size;
}

#define THROWING_NEW(name, parameters, ...)                                                        \
    INTERPOSE(operator_new, void *, name, parameters)                                              \
    {                                                                                              \
        struct allocation allocation = observe(THIS_CALL(), size);                                 \
        if (allocation.site)                                                                       \
            return following_add(allocation, REAL(name)(__VA_ARGS__), size);                       \
        if (allocation.must_fail)                                                                  \
            size = size_after_failure(size);                                                       \
        return REAL(name)(__VA_ARGS__);                                                            \
    }

#define NOTHROW_NEW(name, parameters, ...)                                                         \
    INTERPOSE(operator_new, void *, name, parameters)                                              \
    {                                                                                              \
        struct allocation allocation = observe(THIS_CALL(), size);                                 \
        if (allocation.site)                                                                       \
            return following_add(allocation, REAL(name)(__VA_ARGS__), size);                       \
        return allocation.must_fail ? NULL : REAL(name)(__VA_ARGS__);                              \
    }

/* `prefix` is the mangled start of new or of new[]. */
#define EVERY_NEW(prefix)                                                                          \
    THROWING_NEW(prefix, (size_t size), size)                                                      \
    THROWING_NEW(prefix##St11align_val_t, (size_t size, size_t alignment), size, alignment)        \
    NOTHROW_NEW(prefix##RKSt9nothrow_t, (size_t size, const void *tag), size, tag)                 \
    NOTHROW_NEW(prefix##St11align_val_tRKSt9nothrow_t,                                             \
                (size_t size, size_t alignment, const void *tag), size, alignment, tag)

EVERY_NEW(_Znwm)
EVERY_NEW(_Znam)

/* No form has more than two arguments after the block, and all go in registers. */
#define DELETE(name)                                                                               \
    INTERPOSE(operator_new, void, name, (void *block, size_t second, size_t third))                \
    {                                                                                              \
        if (!agent.orders.follows_frees || !is_observed || following_free(block))                  \
            REAL(name)(block, second, third);                                                      \
    }

#define EVERY_DELETE(prefix)                                                                       \
    DELETE(prefix)                                                                                 \
    DELETE(prefix##m)                                                                              \
    DELETE(prefix##St11align_val_t)                                                                \
    DELETE(prefix##mSt11align_val_t)                                                               \
    DELETE(prefix##RKSt9nothrow_t)                                                                 \
    DELETE(prefix##St11align_val_tRKSt9nothrow_t)

EVERY_DELETE(_ZdlPv)
EVERY_DELETE(_ZdaPv)

bool new_hooks_cover(uintptr_t pc)
{
    return pc >= (uintptr_t)allocator.dlfo_map_start && pc < (uintptr_t)allocator.dlfo_map_end;
}

static bool find_allocator_of(const void *real_new)
{
    struct dl_find_object found;
    if (_dl_find_object(dlsym(RTLD_NEXT, "malloc"), &found) != 0 ||
        real_new < found.dlfo_map_start || real_new >= found.dlfo_map_end)
        return false;
    allocator = found;
    return true;
}

void new_hooks_start(void)
{
    void *real_new = interposer_resolve(&interposer__Znwm);
    exports_update(&operator_new, real_new ? 1 : 0);
    bool is_linked_in = sanitizer_links_in_allocator();
    if (!agent_observes_heap() || !(is_linked_in || find_allocator_of(real_new)))
        return;
    FOR_EACH_INTERPOSER (entry)
        if (is_linked_in && (*entry)->adapter == &operator_new)
            sanitizer_divert_to(*entry);
    void *function;
    exports_count_definitions("_ZSt15get_new_handlerv", &function);
    get_new_handler = function;
    exports_count_definitions("_ZSt17__throw_bad_allocv", &function);
    throw_bad_alloc = function;
    is_observed = true;
}
