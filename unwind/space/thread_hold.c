/* Stops one thread of another process with ptrace. */
#include "thread_hold.h"

#include "kernel_registers.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>

enum {
    /* A thread stops as soon as it gets a processor, unless it waits for a disk or a server. */
    PATIENCE_MS = 3000,
    UNINTERRUPTIBLE_PATIENCE_MS = 10,
    DYING_PATIENCE_MS = 500, /* a main thread is not reported while others live */
    /* The other tracer may be just another dump. */
    SEIZE_TRIES = 10,
    MILLISECOND_NS = 1000 * 1000,
};

static bool seize(pid_t tid)
{
    for (int try = 1; ptrace(PTRACE_SEIZE, tid, 0, 0) != 0; try++) {
        if (errno != EPERM || try == SEIZE_TRIES)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = MILLISECOND_NS}, NULL);
    }
    return true;
}

/* The report is left with the kernel, which otherwise forgets the signal in it. */
static bool await_report(pid_t tid, int milliseconds, siginfo_t *report)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    for (;;) {
        *report = (siginfo_t){0};
        if (waitid(P_PID, (id_t)tid, report, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) != 0)
            return false;
        if (report->si_pid || milliseconds == 0)
            return report->si_pid != 0;
        if (sigtimedwait(&child, NULL, &(struct timespec){.tv_nsec = MILLISECOND_NS}) < 0)
            milliseconds--;
    }
}

/* For a thread that is being killed. Until its tracer has waited for it, its process can neither
 * end nor exec. */
static void reap(pid_t tid)
{
    siginfo_t report;
    if (await_report(tid, DYING_PATIENCE_MS, &report))
        waitpid(tid, NULL, WNOHANG | __WALL);
}

const char *thread_hold_take(struct thread_hold *hold, pid_t tid, struct thread_view *view)
{
    if (!seize(tid))
        return errno == ESRCH ? "it has ended"
                              : "a debugger or another tracer has it, or ptrace is forbidden";
    ptrace(PTRACE_INTERRUPT, tid, 0, 0);
    errno = 0;
    siginfo_t report;
    if (!await_report(tid, view->state == 'D' ? UNINTERRUPTIBLE_PATIENCE_MS : PATIENCE_MS, &report))
        return errno == ECHILD      ? "it has ended"
               : view->state == 'D' ? "it is in an uninterruptible wait"
                                    : "it did not stop in time";
    struct user_regs_struct saved;
    if (report.si_code != CLD_TRAPPED || ptrace(PTRACE_GETREGS, tid, 0, &saved) != 0) {
        reap(tid);
        return "it has ended";
    }

    int signal = report.si_status & 0xff;
    bool is_event = report.si_status >> 8 == PTRACE_EVENT_STOP;
    *hold = (struct thread_hold){tid, is_event ? 0 : signal};
    kernel_registers_read(&saved, view);
    /* In a process that SIGSTOP has stopped, the EINTR is not of our making. */
    if ((!is_event || signal == SIGTRAP) && kernel_registers_restart_call(&saved))
        ptrace(PTRACE_SETREGS, tid, 0, &saved);
    return NULL;
}

void thread_hold_release(struct thread_hold *hold)
{
    if (hold->tid && ptrace(PTRACE_DETACH, hold->tid, 0, (long)hold->signal) != 0)
        reap(hold->tid);
    *hold = (struct thread_hold){0};
}
