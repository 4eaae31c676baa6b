/* The system call in a signal handler's context, as each processor's kernel leaves it. */
#pragma once

#include "interrupted_call.h"

enum call_stage {
    CALL_NOT_THERE,
    CALL_REWOUND, /* the thread will make it once more */
    CALL_RETURNED,
};

/* What a returned call has given, if the thread stands at one. */
long call_context_result(const ucontext_t *context);

/* Fills `call` from the registers, unless the thread stands at none. If the call has returned, its
 * result has overwritten the number or the first argument. */
enum call_stage call_context_read(const ucontext_t *context, struct blocked_call *call);

/* Puts that part of a returned call back. Returns false if it stays unknown. */
bool call_context_recover(const ucontext_t *context, const struct blocked_call *seen,
                          struct blocked_call *call);

/* Whether a call that has succeeded may have been kill, sigqueue or tgkill with these operands. */
bool call_context_has_sent(const struct blocked_call *call, pid_t pid, int signal);

void call_context_set_result(ucontext_t *context, long result);

/* Makes the thread run the instruction again, with the number and the arguments of `call`. */
void call_context_rewind(ucontext_t *context, const struct blocked_call *call);

/* sigreturn makes the kernel forget the deadline that restart_syscall goes by. So a context that is
 * rewound to that call is restored without it, if it has no state that only the kernel can restore.
 */
bool call_context_can_leave(const ucontext_t *context);
_Noreturn void call_context_leave(const ucontext_t *context);

/* The siginfo_t in the signal frame at `sp`. */
uintptr_t call_context_signal_info(uintptr_t sp);
