/* C++'s operator new. The C++ library's own calls malloc, where the agent sees it anyway. These
 * hooks are for an allocator such as jemalloc, whose operator new does not. In a program that
 * starts without C++ they hide, so that a plugin still binds the operator new that it
 * brings along. */
#include "new_hooks.h"

#include "agent/sites/agent.h"
#include "agent/sites/observe.h"
#include "runtime/adapters/exports.h"

#include <dlfcn.h>

/* Stands in for an adapter in the list of interposers. */
static const struct adapter operator_new;

static struct dl_find_object allocator; /* zero unless its operator new is observed */
static void *(*get_new_handler)(void);

static bool must_fail(const struct call *call, size_t size)
{
    return allocator.dlfo_map_end && observe_heap(call, size);
}

/* Does what operator new does after one failed attempt, and returns the size for the next. Without
 * a new-handler that is one which no allocator has, so that the real function throws. */
static size_t size_after_failure(size_t size)
{
    void (*handler)(void) = get_new_handler ? get_new_handler() : NULL;
    if (!handler)
        return PTRDIFF_MAX;
    handler();
    return size;
}

#define THROWING_NEW(name, parameters, ...)                                                        \
    INTERPOSE(operator_new, void *, name, parameters)                                              \
    {                                                                                              \
        if (must_fail(THIS_CALL(), size))                                                          \
            size = size_after_failure(size);                                                       \
        return REAL(name)(__VA_ARGS__);                                                            \
    }

#define NOTHROW_NEW(name, parameters, ...)                                                         \
    INTERPOSE(operator_new, void *, name, parameters)                                              \
    {                                                                                              \
        return must_fail(THIS_CALL(), size) ? NULL : REAL(name)(__VA_ARGS__);                      \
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

bool new_hooks_cover(uintptr_t pc)
{
    return pc >= (uintptr_t)allocator.dlfo_map_start && pc < (uintptr_t)allocator.dlfo_map_end;
}

void new_hooks_start(void)
{
    void *real_new = interposer_resolve(&interposer__Znwm);
    exports_update(&operator_new, real_new ? 1 : 0);

    struct dl_find_object found;
    if (!agent_observes_heap() || _dl_find_object(dlsym(RTLD_NEXT, "malloc"), &found) != 0 ||
        real_new < found.dlfo_map_start || real_new >= found.dlfo_map_end)
        return;
    void *function;
    exports_count_definitions("_ZSt15get_new_handlerv", &function);
    get_new_handler = function;
    allocator = found;
}
