/* The system call in a signal handler's context. Its result overwrites its first argument. */
#include "agent/dump/signals/call_context.h"

#include "lost_register.h"
#include "unwind/base/memory.h"
#include "unwind/base/system_call.h"

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <time.h>

/* In leave_handler.S. Restores `context` as sigreturn would, but for x0. */
_Noreturn void leave_handler(const ucontext_t *context);
bool shadow_stack_is_on(void);
extern const char leave_handler_unblocked[], leave_handler_jump[], leave_handler_end[];

/* The kinds of record that follow the general registers. Most are newer than some headers. */
enum {
    RECORD_END = 0,
    RECORD_VECTORS = 0x46508001,
    RECORD_FAULT = 0x45535201,
    RECORD_MORE = 0x45585401,
    RECORD_SCALABLE_VECTORS = 0x53564501,
    RECORD_MATRIX = 0x54366345,
    RECORD_MATRIX_BUFFER = 0x54504902,
    RECORD_SMALL_FLOAT_MODE = 0x46504d52,
    RECORD_SHADOW_STACK = 0x47435300,
};

struct record {
    uint32_t kind, size;
    union {
        const struct record *more;
        struct {
            uint16_t vector_bytes, is_streaming;
        };
    };
};

ucontext_t *interrupted_context(void *context)
{
    mcontext_t *saved = &((ucontext_t *)context)->uc_mcontext;
    const char *pc = (const char *)saved->pc;
    if (pc >= leave_handler_unblocked && pc < leave_handler_jump)
        return (ucontext_t *)saved->sp;
    if (pc >= leave_handler_jump && pc < leave_handler_end) {
        saved->pc = saved->regs[0];
        saved->regs[REGISTER_OF_CALL_NUMBER] = SYS_restart_syscall;
    }
    return context;
}

long call_context_result(const ucontext_t *context)
{
    return (long)context->uc_mcontext.regs[0];
}

static bool is_call(uintptr_t address)
{
    uint32_t instruction;
    return memory_copy_probed(&instruction, address, sizeof instruction) &&
           instruction == CALL_INSTRUCTION;
}

/* A thread that is about to make a call looks like one that is rewound, and is as good. */
enum call_stage call_context_read(const ucontext_t *context, struct blocked_call *call)
{
    struct registers registers;
    registers_from_context(&registers, context);
    uintptr_t pc = registers.value[REGISTER_PC];
    bool is_rewound = is_call(pc);
    if (!is_rewound && !is_call(pc - CALL_INSTRUCTION_BYTES))
        return CALL_NOT_THERE;
    *call = call_from_registers(&registers, (int)registers.value[REGISTER_OF_CALL_NUMBER],
                                is_rewound ? pc + CALL_INSTRUCTION_BYTES : pc);
    return is_rewound ? CALL_REWOUND : CALL_RETURNED;
}

/* pause is a ppoll of no descriptors. libc's own sleeps are all on the clock that has number 0. */
static bool takes_zero_first(const struct blocked_call *call)
{
    _Static_assert(CLOCK_REALTIME == 0, "the clock of sleep, usleep and nanosleep");
    return (call->number == SYS_ppoll && !call->arguments[1]) ||
           (call->number == SYS_clock_nanosleep && !(call->arguments[1] & TIMER_ABSTIME));
}

bool call_context_recover(const ucontext_t *context, const struct blocked_call *seen,
                          struct blocked_call *call)
{
    call->arguments[0] = 0;
    if (first_argument_find(&context->uc_mcontext, &call->arguments[0]))
        return true;
    if (!seen || !call_differs_only_in_first(call, seen))
        return takes_zero_first(call);
    call->arguments[0] = seen->arguments[0];
    return true;
}

/* The target is lost. The caller knows that some thread of this process has sent the signal. */
bool call_context_has_sent(const struct blocked_call *call, pid_t pid, int signal)
{
    (void)pid;
    switch (call->number) {
    case SYS_kill:
    case SYS_tkill:
    case SYS_rt_sigqueueinfo:
    case SYS_pidfd_send_signal:
        return (int)call->arguments[1] == signal;
    case SYS_tgkill:
    case SYS_rt_tgsigqueueinfo:
        return (int)call->arguments[2] == signal;
    default:
        return false;
    }
}

void call_context_set_result(ucontext_t *context, long result)
{
    context->uc_mcontext.regs[0] = (uintptr_t)result;
}

void call_context_rewind(ucontext_t *context, const struct blocked_call *call)
{
    context->uc_mcontext.pc -= CALL_INSTRUCTION_BYTES;
    context->uc_mcontext.regs[REGISTER_OF_CALL_NUMBER] = (uintptr_t)call->number;
    context->uc_mcontext.regs[0] = call->arguments[0];
}

/* Whether the record holds nothing that a handler changes and a system call keeps. The call would
 * cut the scalable vectors down to the plain ones, which leave_handler restores. */
static bool needs_no_restoring(const struct record *record)
{
    switch (record->kind) {
    case RECORD_SCALABLE_VECTORS:
        return !record->is_streaming;
    case RECORD_MATRIX:
        return record->size == sizeof *record;
    case RECORD_SHADOW_STACK:
        return !shadow_stack_is_on();
    default:
        return record->kind == RECORD_FAULT || record->kind == RECORD_MATRIX_BUFFER ||
               record->kind == RECORD_SMALL_FLOAT_MODE;
    }
}

/* qemu-user has no restart_syscall. To try that call could be to sleep, so another that it lacks
 * stands in. */
static bool kernel_can_restart(void)
{
    return system_call(SYS_get_robust_list, 0, &(void *){0}, &(size_t){0}) != -ENOSYS;
}

static const struct record *record_after(const struct record *record)
{
    return record->kind == RECORD_MORE ? record->more
                                       : (const void *)((const char *)record + record->size);
}

bool call_context_can_leave(const ucontext_t *context)
{
    const struct record *record = (const void *)context->uc_mcontext.__reserved;
    if (record->kind != RECORD_VECTORS)
        return false;
    while ((record = record_after(record))->kind != RECORD_END)
        if (record->kind != RECORD_MORE && !needs_no_restoring(record))
            return false;
    return kernel_can_restart();
}

void call_context_leave(const ucontext_t *context)
{
    leave_handler(context);
}

uintptr_t call_context_signal_info(uintptr_t sp)
{
    return sp;
}

/* leave_handler.S spells these offsets as numbers. */
_Static_assert(offsetof(ucontext_t, uc_sigmask) == 40, "SIGNAL_MASK");
_Static_assert(offsetof(ucontext_t, uc_mcontext.regs) == 184, "SAVED");
_Static_assert(offsetof(ucontext_t, uc_mcontext.__reserved) == 464, "VECTOR_RECORD");
