/* What a runtime can say of a thread besides its frames: its name, and its locks. */
#pragma once

#include "unwind/base/blocked_call.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/types.h>

struct lock_wait {
    const char *kind; /* static, with its article: "a Ruby Mutex". Null if it waits for no lock. */
    uintptr_t address;
    bool has_time_limit;
    /* Either names the owner. Both stay 0 unless the lock records one: never guess. */
    pid_t owner;
    uintptr_t owner_pointer; /* a pthread_t */
};

enum {
    MANAGED_THREAD_NAME_BYTES = 128
};

/* Zeroed before an adapter fills it. */
struct thread_traits {
    char name[MANAGED_THREAD_NAME_BYTES];
    const char *global_lock; /* static, with its article: "the GIL", if the thread holds it */
    struct lock_wait wait;
};

/* The arguments of futex(2). A timed wait that was interrupted goes on as restart_syscall. */
struct futex_call {
    uintptr_t word; /* 0 for any other call */
    int command;
    uint32_t value;
    bool has_time_limit;
};

/* `call` may be null. */
static inline struct futex_call futex_call_of(const struct blocked_call *call)
{
    if (!call || (call->number != SYS_futex && call->number != SYS_restart_syscall))
        return (struct futex_call){0};
    return (struct futex_call){call->arguments[0], (int)call->arguments[1] & FUTEX_CMD_MASK,
                               (uint32_t)call->arguments[2], call->arguments[3] != 0};
}
