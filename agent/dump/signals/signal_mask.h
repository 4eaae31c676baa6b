/* Signal masks and actions as the kernel has them. libc's functions leave out its own two signals,
 * and the agent wraps some of them. */
#pragma once

#include "unwind/base/system_call.h"

#include <signal.h>
#include <stdint.h>

enum {
    /* glibc's signal for setuid. Programs can neither block it nor see its handler, since libc's
     * functions leave it out. Those that libc sends itself are passed on. */
    SELF_READ_SIGNAL = 33,
};

typedef uint64_t signal_mask;

#define ALL_SIGNALS (~(signal_mask)0)

typedef void signal_handler(int signal, siginfo_t *info, void *context);

struct kernel_action {
    uintptr_t handler;
    unsigned long flags;
    uintptr_t restorer;
    signal_mask mask;
};

static inline signal_mask signal_bit(int signal)
{
    return (signal_mask)1 << (signal - 1);
}

/* Sets the calling thread's mask and returns the old one. */
static inline signal_mask signal_mask_swap(signal_mask mask)
{
    signal_mask old = 0;
    system_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &old, sizeof mask);
    return old;
}

static inline struct kernel_action kernel_action_get(int signal)
{
    struct kernel_action action = {0};
    system_call(SYS_rt_sigaction, signal, 0, &action, sizeof action.mask);
    return action;
}

static inline void kernel_action_set(int signal, const struct kernel_action *action)
{
    system_call(SYS_rt_sigaction, signal, action, 0, sizeof action->mask);
}
