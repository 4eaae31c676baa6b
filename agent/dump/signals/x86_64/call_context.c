/* The system call in a signal handler's context. Its result overwrites its number. */
#include "agent/dump/signals/call_context.h"

#include "agent/dump/signals/call_note.h"
#include "lost_register.h"
#include "unwind/base/memory.h"

#include <signal.h>
#include <stddef.h>
#include <string.h>

/* In leave_handler.S. Restores `context` as sigreturn would, but for r11 and the flags. */
_Noreturn void leave_handler(const ucontext_t *context, uint64_t saved_features);
bool shadow_stack_is_on(void);
extern const char leave_handler_unblocked[], leave_handler_jump[];

static const unsigned char SYSCALL[CALL_INSTRUCTION_BYTES] = {0x0f, 0x05};

enum {
    /* Where the kernel describes the extended state within the FXSAVE area. */
    EXTENDED_STATE_NOTE = 464,
    /* The size of the kernel's ucontext, which the siginfo follows. */
    KERNEL_CONTEXT_BYTES = 304,
};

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

long call_context_result(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RAX];
}

/* The instruction leaves its own end in rcx, so the code is read only where it has run. */
enum call_stage call_context_read(const ucontext_t *context, struct blocked_call *call)
{
    struct registers registers;
    registers_from_context(&registers, context);
    uintptr_t pc = registers.value[REGISTER_PC];
    uintptr_t end = (uintptr_t)context->uc_mcontext.gregs[REG_RCX], start = end - sizeof SYSCALL;
    if ((pc != start && pc != end) || !memory_is_readable(start) ||
        memcmp((const void *)start, SYSCALL, sizeof SYSCALL) != 0)
        return CALL_NOT_THERE;
    *call = call_from_registers(&registers, pc == end ? CALL_UNKNOWN : call_context_result(context),
                                end);
    return pc == end ? CALL_RETURNED : CALL_REWOUND;
}

bool call_context_recover(const ucontext_t *context, const struct blocked_call *seen,
                          struct blocked_call *call)
{
    if (seen && seen->sp == call->sp && seen->pc == call->pc &&
        memcmp(seen->arguments, call->arguments, sizeof call->arguments) == 0)
        call->number = seen->number;
    else
        call->number = call_number_find(call->pc - sizeof SYSCALL, call->sp,
                                        (uintptr_t)context->uc_mcontext.gregs[REG_RBP]);
    if (call->number == CALL_UNKNOWN && call_note.number &&
        memcmp(call_note.arguments, call->arguments, sizeof call_note.arguments) == 0)
        call->number = call_note.number;
    return call->number != CALL_UNKNOWN;
}

bool call_context_has_sent(const struct blocked_call *call, pid_t pid, int signal)
{
    pid_t target = (pid_t)call->arguments[0];
    bool to_process = (target == pid || target <= 0) && (int)call->arguments[1] == signal;
    return to_process || (target == pid && (int)call->arguments[2] == signal);
}

void call_context_set_result(ucontext_t *context, long result)
{
    context->uc_mcontext.gregs[REG_RAX] = result;
}

void call_context_rewind(ucontext_t *context, const struct blocked_call *call)
{
    context->uc_mcontext.gregs[REG_RIP] -= (greg_t)sizeof SYSCALL;
    context->uc_mcontext.gregs[REG_RAX] = call->number;
}

/* Which state components the kernel saved, or 0 if it does not say. */
static uint64_t saved_features(const ucontext_t *context)
{
    const char *state = (const char *)context->uc_mcontext.fpregs;
    if (!state)
        return 0;
    struct _fpx_sw_bytes note;
    memcpy(&note, state + EXTENDED_STATE_NOTE, sizeof note);
    return note.magic1 == FP_XSTATE_MAGIC1 ? note.xstate_bv : 0;
}

bool call_context_can_leave(const ucontext_t *context)
{
    return saved_features(context) && !shadow_stack_is_on();
}

void call_context_leave(const ucontext_t *context)
{
    leave_handler(context, saved_features(context));
}

uintptr_t call_context_signal_info(uintptr_t sp)
{
    return sp + KERNEL_CONTEXT_BYTES;
}

/* leave_handler.S spells these offsets as numbers. */
_Static_assert(offsetof(ucontext_t, uc_mcontext.gregs) == 40, "SAVED");
_Static_assert(offsetof(ucontext_t, uc_mcontext.fpregs) == 224, "EXTENDED_STATE");
_Static_assert(offsetof(ucontext_t, uc_sigmask) == 296, "SIGNAL_MASK");
