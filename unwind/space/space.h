/* An address space: its memory, its mappings and its threads' registers. It is this process's,
 * another one's (process_space.h) or a core file's (core_space.h).
 *
 * The careful walk, the modules and the adapters' frame readers all read `current_space`. What they
 * learn is cached by address, so one process examines one space: see capture_start_outside. */
#pragma once

#include "thread_view.h"
#include "unwind/base/memory.h"

#include <stdatomic.h>

struct mapping;
struct maps;

typedef void thread_visitor(void *context, pid_t handle);

struct space {
    /* Returns false unless all of it was read. */
    bool (*read)(struct space *space, void *to, uintptr_t from, size_t size);

    /* An entry of the auxiliary vector, or 0. */
    uintptr_t (*auxiliary_value)(struct space *space, unsigned long type);

    /* Fills `maps`, for maps_free. */
    bool (*list_mappings)(struct space *space, struct maps *maps);

    /* A descriptor for what should be the mapping's file, or -1. The caller checks it. */
    int (*open_file)(struct space *space, const struct mapping *mapping);

    /* A handle need not be the id that the process itself knows the thread by. */
    void (*list_threads)(struct space *space, thread_visitor *visit, void *context);

    /* Gives what can be seen without disturbing the thread. False if it has ended. */
    bool (*look_at_thread)(struct space *space, pid_t handle, struct thread_view *view);

    /* A number that changes whenever the thread gets a processor. */
    uint64_t (*count_runs)(struct space *space, pid_t handle);

    /* Stops the thread until release_thread, and adds all its registers to the view. Returns null,
     * or why it cannot. This process's threads are not stopped, so its space has neither. */
    const char *(*hold_thread)(struct space *space, pid_t handle, struct thread_view *view);
    void (*release_thread)(struct space *space, pid_t handle);

    const char *folder; /* in /proc; null for a core */

    /* The bits of a return address that are no signature. A core may be from a machine with other
     * ones. It is 0 where this processor knows them. */
    uintptr_t code_address_bits;
};

#pragma GCC visibility push(hidden)
extern struct space own_space;
extern struct space *current_space;
#pragma GCC visibility pop

static inline bool space_is_own(void)
{
    return current_space == &own_space;
}

/* As the functions of memory.h with the same endings, for the current space. */
bool space_copy(void *to, uintptr_t from, size_t size);
bool space_copy_probed(void *to, uintptr_t from, size_t size);
bool space_is_readable(uintptr_t address);

/* Constant bytes of a module, at an address that plain loads can read; or null. Those of another
 * space are a copy that is never freed, so keep the result. */
const void *space_view(uintptr_t start, size_t size);

static inline uintptr_t space_auxiliary_value(unsigned long type)
{
    return current_space->auxiliary_value(current_space, type);
}

/* A return address of the current space, without its signature. */
static inline uintptr_t space_code_address(uintptr_t return_address)
{
    uintptr_t bits = HAS_LINK_REGISTER ? current_space->code_address_bits : 0;
    return bits ? return_address & bits : code_address_of(return_address);
}

/* Whether the thread has been asleep ever since the look that gave `view`. */
static inline bool space_thread_has_slept(pid_t handle, const struct thread_view *view)
{
    atomic_thread_fence(memory_order_acquire); /* the count vouches for what was read before it */
    return view->is_blocked && current_space->count_runs(current_space, handle) == view->runs;
}
