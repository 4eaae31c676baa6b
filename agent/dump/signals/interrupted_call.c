/* System calls that the dump's signals interrupt, and how they are made to go on. */
#include "interrupted_call.h"

#include "call_context.h"
#include "call_deadline.h"
#include "call_note.h"
#include "dispositions.h"
#include "unwind/base/memory.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <time.h>

#define ALTERNATE_STACK_AUTODISARM (1U << 31)

THREAD_LOCAL struct call_note call_note;

/* The calls that can fail with EINTR, having done nothing, although the handler has SA_RESTART. */
static bool can_be_repeated(long number)
{
    static const short calls[] = {
        SYS_read,         SYS_write,         SYS_readv,           SYS_writev,
        CALL_POLL,        SYS_ppoll,         CALL_SELECT,         SYS_pselect6,
        CALL_EPOLL_WAIT,  SYS_epoll_pwait,   SYS_epoll_pwait2,    SYS_futex,
        SYS_nanosleep,    CALL_PAUSE,        SYS_clock_nanosleep, SYS_rt_sigsuspend,
        SYS_msgrcv,       SYS_msgsnd,        SYS_rt_sigtimedwait, SYS_semop,
        SYS_semtimedop,   SYS_accept,        SYS_accept4,         SYS_connect,
        SYS_recvfrom,     SYS_recvmsg,       SYS_recvmmsg,        SYS_sendto,
        SYS_sendmsg,      SYS_sendmmsg,      SYS_sendfile,        SYS_splice,
        SYS_io_getevents, SYS_io_pgetevents, SYS_io_uring_enter,  SYS_restart_syscall,
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (number == calls[i])
            return true;
    return false;
}

/* Whether the kernel has noted when the wait ends, for restart_syscall. */
static bool has_deadline_in_kernel(const struct blocked_call *call)
{
    switch (call->number) {
    case SYS_clock_nanosleep:
        return !(call->arguments[1] & TIMER_ABSTIME);
    case SYS_futex:
        return ((int)call->arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAIT && call->arguments[3];
    default:
        return call->number == CALL_POLL || call->number == SYS_nanosleep ||
               call->number == SYS_restart_syscall;
    }
}

static bool has_returned(const ucontext_t *context, long result, struct blocked_call *call)
{
    return call_context_result(context) == result &&
           call_context_read(context, call) == CALL_RETURNED;
}

bool interrupted_call_find(const ucontext_t *context, const struct blocked_call *seen,
                           struct blocked_call *call)
{
    enum call_stage stage = call_context_read(context, call);
    if (stage != CALL_RETURNED || call_context_result(context) != -EINTR)
        return stage == CALL_REWOUND;
    call_context_recover(context, seen, call);
    return true;
}

bool interrupted_call_sent(const ucontext_t *context, pid_t pid, int signal)
{
    struct blocked_call call;
    return has_returned(context, 0, &call) && call_context_has_sent(&call, pid, signal);
}

/* Only sigreturn arms such a stack again. */
static bool can_leave(const ucontext_t *context)
{
    return !((unsigned)context->uc_stack.ss_flags & ALTERNATE_STACK_AUTODISARM) &&
           call_context_can_leave(context);
}

/* For a call that has failed with EINTR. */
static void go_on(ucontext_t *context, const struct blocked_call *seen, struct blocked_call *call)
{
    bool is_whole = call_context_recover(context, seen, call);
    long result;

    /* If one of the program's handlers is about to run, the call must fail for its sake. */
    if (!can_be_repeated(call->number) || dispositions_handler_is_due(context))
        return;
    if (has_deadline_in_kernel(call) && can_leave(context))
        call_context_rewind(context, &(struct blocked_call){.number = SYS_restart_syscall});
    else if (is_whole && call_deadline_has_passed(call, &result))
        call_context_set_result(context, result);
    else if (is_whole)
        call_context_rewind(context, call);
}

void interrupted_call_resume(ucontext_t *context, const struct blocked_call *seen)
{
    struct blocked_call call;
    if (has_returned(context, -EINTR, &call))
        go_on(context, seen, &call);
    if (call_context_read(context, &call) == CALL_REWOUND && call.number == SYS_restart_syscall &&
        can_leave(context))
        call_context_leave(context);
}

void interrupted_call_repeat(ucontext_t *context)
{
    struct blocked_call call;
    if (has_returned(context, -EINTR, &call) && call_context_recover(context, NULL, &call) &&
        can_be_repeated(call.number))
        call_context_rewind(context, &call);
}

int trampoline_fault(uintptr_t sp)
{
    siginfo_t info;
    if (!memory_copy(&info, call_context_signal_info(sp), sizeof info) || info.si_code <= 0)
        return 0;
    int signal = info.si_signo;
    bool is_fault = signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE;
    return is_fault ? signal : 0;
}
