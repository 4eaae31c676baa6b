/* System calls that the dump's signals interrupt, and how the program is kept from noticing.
 *
 * After any handler, calls such as poll and nanosleep fail with EINTR despite SA_RESTART. A
 * program that has no handlers of its own need not expect that. */
#pragma once

#include "unwind/base/blocked_call.h"

#include <stdbool.h>
#include <sys/types.h>

/* What a handler's third argument stands for. That is itself, unless the signal came while the
 * thread was on its way out of an earlier handler. Pass the result to the functions below. */
ucontext_t *interrupted_context(void *context);

/* Whether the signal found the thread waiting in a system call. The result of one that failed has
 * overwritten its number or its first argument. That comes from `seen`, if that is not null and
 * fits, or from the code or the thread's note. */
bool interrupted_call_find(const ucontext_t *context, const struct blocked_call *seen,
                           struct blocked_call *call);

/* Whether the thread has just sent `signal` to process `pid` with kill, sigqueue or tgkill. */
bool interrupted_call_sent(const ucontext_t *context, pid_t pid, int signal);

/* Makes the interrupted call go on. It is a handler's last step, and may not return. */
void interrupted_call_resume(ucontext_t *context, const struct blocked_call *seen);

/* The same without any system call of its own, and so with the whole timeout again. */
void interrupted_call_repeat(ucontext_t *context);

/* The signal of the fault whose handler returns through the trampoline at `sp`, or 0. Only a
 * handler with SA_SIGINFO shows it. */
int trampoline_fault(uintptr_t sp);
