/* System calls that the dump's signals interrupt, and how they are made to go on. */
#include "agent/dump/signals/interrupted_call.h"

#include "agent/dump/signals/call_deadline.h"
#include "agent/dump/signals/dispositions.h"
#include "unwind/base/memory.h"
#include "unwind/base/system_call.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <time.h>

/* In leave_handler.S. Restores `context` as sigreturn would, but for r11 and the flags. */
_Noreturn void leave_handler(const ucontext_t *context, uint64_t saved_features);
bool shadow_stack_is_on(void);
extern const char leave_handler_unblocked[], leave_handler_jump[];

static const unsigned char SYSCALL[] = {0x0f, 0x05};

enum {
    /* Where the kernel describes the extended state within the FXSAVE area. */
    EXTENDED_STATE_NOTE = 464,
    /* The size of the kernel's ucontext, which the siginfo follows. */
    KERNEL_CONTEXT_BYTES = 304,
};

#define ALTERNATE_STACK_AUTODISARM (1U << 31)

static const int argument_registers[CALL_ARGUMENTS] = {REG_RDI, REG_RSI, REG_RDX,
                                                       REG_R10, REG_R8,  REG_R9};

THREAD_LOCAL struct call_note interrupted_call_note;

ucontext_t *interrupted_context(void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const char *pc = (const char *)registers[REG_RIP];
    if (pc >= leave_handler_unblocked && pc < leave_handler_jump)
        return (ucontext_t *)registers[REG_RSP];
    if (pc == leave_handler_jump)
        registers[REG_RIP] = registers[REG_R11];
    return context;
}

/* The calls that can fail with EINTR, having done nothing, although the handler has SA_RESTART. */
static bool can_be_repeated(long number)
{
    static const short calls[] = {
        SYS_read,         SYS_write,         SYS_readv,           SYS_writev,
        SYS_poll,         SYS_ppoll,         SYS_select,          SYS_pselect6,
        SYS_epoll_wait,   SYS_epoll_pwait,   SYS_epoll_pwait2,    SYS_futex,
        SYS_nanosleep,    SYS_pause,         SYS_clock_nanosleep, SYS_rt_sigsuspend,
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
        return call->number == SYS_poll || call->number == SYS_nanosleep ||
               call->number == SYS_restart_syscall;
    }
}

/* The instruction leaves its own end in rcx, so the code is read only where it has run. */
static bool is_at_call(const greg_t *registers, size_t bytes_past)
{
    uintptr_t instruction = (uintptr_t)registers[REG_RIP] - bytes_past;
    return (uintptr_t)registers[REG_RCX] == instruction + sizeof SYSCALL &&
           memory_is_readable(instruction) &&
           memcmp((const void *)instruction, SYSCALL, sizeof SYSCALL) == 0;
}

static bool is_rewound(const greg_t *registers)
{
    return is_at_call(registers, 0);
}

static bool has_returned(const greg_t *registers, long result)
{
    return registers[REG_RAX] == result && is_at_call(registers, sizeof SYSCALL);
}

bool interrupted_call_find(const ucontext_t *context, const struct blocked_call *seen,
                           struct blocked_call *call)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    bool rewound = is_rewound(registers);
    if (!rewound && !has_returned(registers, -EINTR))
        return false;

    call->sp = (uintptr_t)registers[REG_RSP];
    call->pc = (uintptr_t)registers[REG_RCX];
    for (size_t i = 0; i < CALL_ARGUMENTS; i++)
        call->arguments[i] = (uintptr_t)registers[argument_registers[i]];

    if (rewound)
        call->number = registers[REG_RAX];
    else if (seen && seen->sp == call->sp && seen->pc == call->pc &&
             memcmp(seen->arguments, call->arguments, sizeof call->arguments) == 0)
        call->number = seen->number;
    else
        call->number =
            call_number_find(call->pc - sizeof SYSCALL, call->sp, (uintptr_t)registers[REG_RBP]);

    const struct call_note *note = &interrupted_call_note;
    if (call->number == CALL_UNKNOWN && note->number &&
        memcmp(note->arguments, call->arguments, sizeof note->arguments) == 0)
        call->number = note->number;
    return true;
}

bool interrupted_call_sent(const ucontext_t *context, pid_t pid, int signal)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    pid_t target = (pid_t)registers[REG_RDI];
    bool to_process = (target == pid || target <= 0) && (int)registers[REG_RSI] == signal;
    bool to_thread = target == pid && (int)registers[REG_RDX] == signal;
    return (to_process || to_thread) && has_returned(registers, 0);
}

/* Which state components the kernel saved, or 0 if only sigreturn can restore this context. */
static uint64_t restorable_features(const ucontext_t *context)
{
    const char *state = (const char *)context->uc_mcontext.fpregs;
    if (!state || (unsigned)context->uc_stack.ss_flags & ALTERNATE_STACK_AUTODISARM ||
        shadow_stack_is_on())
        return 0;
    struct _fpx_sw_bytes note;
    memcpy(&note, state + EXTENDED_STATE_NOTE, sizeof note);
    return note.magic1 == FP_XSTATE_MAGIC1 ? note.xstate_bv : 0;
}

static void rewind_to(ucontext_t *context, long number)
{
    context->uc_mcontext.gregs[REG_RIP] -= (greg_t)sizeof SYSCALL;
    context->uc_mcontext.gregs[REG_RAX] = number;
}

static bool has_failed_in_vain(const ucontext_t *context, const struct blocked_call *seen,
                               struct blocked_call *call)
{
    return context->uc_mcontext.gregs[REG_RAX] == -EINTR &&
           interrupted_call_find(context, seen, call) && can_be_repeated(call->number);
}

void interrupted_call_resume(ucontext_t *context, const struct blocked_call *seen)
{
    greg_t *registers = context->uc_mcontext.gregs;
    uint64_t features = restorable_features(context);
    struct blocked_call call;
    long result;

    /* If one of the program's handlers is about to run, the call must fail for its sake. */
    if (has_failed_in_vain(context, seen, &call) && !dispositions_handler_is_due(context)) {
        if (features && has_deadline_in_kernel(&call))
            rewind_to(context, SYS_restart_syscall);
        else if (call_deadline_has_passed(&call, &result))
            registers[REG_RAX] = result;
        else
            rewind_to(context, call.number);
    }

    /* sigreturn would make the kernel forget the deadline. */
    if (features && registers[REG_RAX] == SYS_restart_syscall && is_rewound(registers))
        leave_handler(context, features);
}

void interrupted_call_repeat(ucontext_t *context)
{
    struct blocked_call call;
    if (has_failed_in_vain(context, NULL, &call))
        rewind_to(context, call.number);
}

int trampoline_fault(uintptr_t sp)
{
    siginfo_t info;
    if (!memory_copy(&info, sp + KERNEL_CONTEXT_BYTES, sizeof info) || info.si_code <= 0)
        return 0;
    int signal = info.si_signo;
    bool is_fault = signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE;
    return is_fault ? signal : 0;
}

/* leave_handler.S spells these offsets as numbers. */
_Static_assert(offsetof(ucontext_t, uc_mcontext.gregs) == 40, "SAVED");
_Static_assert(offsetof(ucontext_t, uc_mcontext.fpregs) == 224, "EXTENDED_STATE");
_Static_assert(offsetof(ucontext_t, uc_sigmask) == 296, "SIGNAL_MASK");
