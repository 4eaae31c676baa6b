/* Stops one thread of another process with ptrace. */
#include "thread_hold.h"

#include "held_call.h"
#include "kernel_registers.h"
#include "tracee.h"

#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>

enum {
    UNINTERRUPTIBLE_PATIENCE_MS = 10,
    CALL_EPOLL_PWAIT2 = 441, /* newer than some headers */
};

/* signal(7) lists most. The calls that take a descriptor fail only on a socket with a timeout. None
 * has had any effect when it gives EINTR, unlike close. */
static bool fails_after_a_stop(long number)
{
    static const short calls[] = {
        CALL_EPOLL_WAIT, SYS_epoll_pwait,  CALL_EPOLL_PWAIT2,  SYS_rt_sigtimedwait, SYS_semop,
        SYS_semtimedop,  SYS_io_getevents, SYS_io_uring_enter, SYS_accept,          SYS_accept4,
        SYS_connect,     SYS_read,         SYS_readv,          SYS_recvfrom,        SYS_recvmsg,
        SYS_recvmmsg,    SYS_write,        SYS_writev,         SYS_sendto,          SYS_sendmsg,
        SYS_sendmmsg,    SYS_sendfile,     SYS_splice,
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (calls[i] == number)
            return true;
    return false;
}

const char *thread_hold_take(struct thread_hold *hold, struct space *space, int tasks, pid_t tid,
                             struct thread_view *view)
{
    if (!tracee_seize(tid))
        return errno == ESRCH ? "it has ended"
                              : "a debugger or another tracer has it, or ptrace is forbidden";
    struct blocked_call seen;
    held_call_interrupt(tasks, tid, &seen);
    errno = 0;
    siginfo_t report;
    if (!tracee_await(tid, view->state == 'D' ? UNINTERRUPTIBLE_PATIENCE_MS : TRACEE_PATIENCE_MS,
                      &report))
        return errno == ECHILD      ? "it has ended"
               : view->state == 'D' ? "it is in an uninterruptible wait"
                                    : "it did not stop in time";
    struct user_regs_struct saved;
    if (report.si_code != CLD_TRAPPED || !tracee_get(tid, NT_PRSTATUS, &saved, sizeof saved)) {
        tracee_reap(tid);
        return "it has ended";
    }

    *hold = (struct thread_hold){tid, tracee_due_signal(&report)};
    kernel_registers_read(&saved, view);
    if (kernel_registers_thread_note)
        tracee_get(tid, kernel_registers_thread_note, &view->thread_pointer,
                   sizeof view->thread_pointer);
    kernel_registers_complete(space, view);
    /* In a process that SIGSTOP has stopped, the EINTR is not of our making. */
    if (view->is_blocked && kernel_registers_show_failure(&saved) &&
        fails_after_a_stop(view->call.number) && !tracee_is_in_group_stop(&report))
        held_call_restart(hold, space, tasks, &saved, &seen);
    return NULL;
}

void thread_hold_release(struct thread_hold *hold)
{
    if (hold->tid && ptrace(PTRACE_DETACH, hold->tid, 0, (long)hold->signal) != 0)
        tracee_reap(hold->tid);
    *hold = (struct thread_hold){0};
}
