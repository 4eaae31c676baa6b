/* The steps of ptrace that a hold is made of. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

enum {
    /* A thread stops as soon as it gets a processor, unless it waits for a disk or a server. */
    TRACEE_PATIENCE_MS = 3000,
    /* The si_status of a stop on the way into a system call or out of it. */
    TRACEE_AT_CALL = SIGTRAP | 0x80,
};

/* Starts to trace a thread, which goes on running. Sets errno if it fails. */
bool tracee_seize(pid_t tid);

/* Waits for a stop or the end. The report is left with the kernel, which otherwise forgets the
 * signal in it. Blocks SIGCHLD. */
bool tracee_await(pid_t tid, int milliseconds, siginfo_t *report);

/* For a thread that is being killed. Until its tracer has waited for it, its process can neither
 * end nor exec. */
void tracee_reap(pid_t tid);

/* Copy a stopped thread's registers. `note` is the NT_ constant that a core has them under. */
bool tracee_get(pid_t tid, unsigned note, void *registers, size_t size);
bool tracee_set(pid_t tid, unsigned note, const void *registers, size_t size);

/* The signal that a stopped thread was about to get, or 0. */
static inline int tracee_due_signal(const siginfo_t *report)
{
    return report->si_status < NSIG ? report->si_status : 0;
}

/* Whether it has stopped as a part of its process, as for SIGSTOP. */
bool tracee_is_in_group_stop(const siginfo_t *report);
