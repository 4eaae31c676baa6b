/* The steps of ptrace that a hold is made of. */
#include "tracee.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>

enum {
    DYING_PATIENCE_MS = 500, /* a main thread is not reported while others live */
    /* The other tracer may be just another dump. */
    SEIZE_TRIES = 10,
    MILLISECOND_NS = 1000 * 1000,
};

/* Without the option, a thread would get SIGTRAP if its tracer died during a stop at a call. */
bool tracee_seize(pid_t tid)
{
    for (int try = 1; ptrace(PTRACE_SEIZE, tid, 0, PTRACE_O_TRACESYSGOOD) != 0; try++) {
        if (errno != EPERM || try == SEIZE_TRIES)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = MILLISECOND_NS}, NULL);
    }
    return true;
}

bool tracee_await(pid_t tid, int milliseconds, siginfo_t *report)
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

void tracee_reap(pid_t tid)
{
    siginfo_t report;
    if (tracee_await(tid, DYING_PATIENCE_MS, &report))
        waitpid(tid, NULL, WNOHANG | __WALL);
}

bool tracee_get(pid_t tid, unsigned note, void *registers, size_t size)
{
    return ptrace(PTRACE_GETREGSET, tid, (long)note, &(struct iovec){registers, size}) == 0;
}

bool tracee_set(pid_t tid, unsigned note, const void *registers, size_t size)
{
    return ptrace(PTRACE_SETREGSET, tid, (long)note, &(struct iovec){(void *)registers, size}) == 0;
}

bool tracee_is_in_group_stop(const siginfo_t *report)
{
    return report->si_status >> 8 == PTRACE_EVENT_STOP && (report->si_status & 0xff) != SIGTRAP;
}
