/* Borrows signals that the program has no use for, and keeps it from seeing that.
 *
 * The kernel's table says who has a signal now. It is copied and reset at fork, vfork and exec in
 * just the right way, which a table of ours would not be. */
#include "dispositions.h"

#include "agent/shared/dump_protocol.h"
#include "listening_mark.h"
#include "own_process.h"
#include "runtime/adapters/adapters.h"
#include "runtime/adapters/interpose.h"

#include <stdatomic.h>
#include <string.h>

static struct loan {
    signal_handler *handler; /* null if the signal is not borrowed */
    struct sigaction shown;  /* to the program, in place of `handler` */
    bool inherited_ignored;
    bool had_handler;
    bool saw_runtime_start;
} loans[NSIG];

static struct kernel_action template;
static int ignored_signal; /* the one that is borrowed although it was inherited as ignored */
static _Atomic unsigned launches;
static fault_filter *_Atomic filter;
static struct sigaction
    filtered; /* the program's action for SIGSEGV, while the filter precedes it */

static struct loan *loan_of(int signal)
{
    return signal > 0 && signal < NSIG && loans[signal].handler ? &loans[signal] : NULL;
}

static struct sigaction catching(signal_handler *handler)
{
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
    return action;
}

/* ThreadSanitizer's sigaction would run the handler late, on a copy of the context. */
static void catch_directly(int signal)
{
    struct kernel_action action = dispositions_action_for(loans[signal].handler);
    kernel_action_set(signal, &action);
}

static bool has_no_use(const struct loan *loan, sighandler_t handler)
{
    return handler == SIG_DFL || (handler == SIG_IGN && loan->inherited_ignored);
}

/* Whether a runtime is installing the handler that is its form of the default action. */
static bool is_runtime_starting(int signal, sighandler_t handler)
{
    struct loan *loan = &loans[signal];
    if (loan->saw_runtime_start || loan->handler != loans[REQUEST_SIGNAL].handler ||
        signal == REQUEST_SIGNAL || handler == SIG_DFL || handler == SIG_IGN)
        return false;
    const struct module *module = module_at((uintptr_t)handler);
    loan->saw_runtime_start = module && adapters_catch_signals_at_start(module);
    return loan->saw_runtime_start;
}

static void note_change(int signal, const struct sigaction *action)
{
    struct loan *loan = &loans[signal];
    if (!own_process_is_caller())
        return;
    bool borrowed = has_no_use(loan, action->sa_handler);
    if (borrowed)
        loan->shown = *action;
    else if (action->sa_handler != SIG_IGN)
        loan->had_handler = true;
    if (signal == REQUEST_SIGNAL)
        listening_mark_set(borrowed);
}

/* It ends in a tail call, so the program's handler finds the stack that the kernel has made. */
static void filter_fault(int signal, siginfo_t *info, void *context)
{
    if (!filter(info, context))
        filtered.sa_sigaction(signal, info, context);
}

static void put_filter_first(int signal);

INTERPOSE_LIBC(int, sigaction, (int signal, const struct sigaction *action, struct sigaction *old))
{
    struct loan *loan = loan_of(signal);
    if (!loan)
        return REAL(sigaction)(signal, action, old);

    struct sigaction shown = loan->shown, ours = catching(loan->handler), before;
    if (action && is_runtime_starting(signal, action->sa_handler))
        action = NULL;
    if (action)
        note_change(signal, action);
    if (action && has_no_use(loan, action->sa_handler))
        action = &ours;
    int result = REAL(sigaction)(signal, action, &before);
    if (action == &ours)
        catch_directly(signal);
    if (result == 0 && before.sa_sigaction == filter_fault)
        before = filtered;
    put_filter_first(signal);
    if (result == 0 && old)
        *old = before.sa_sigaction == loan->handler ? shown : before;
    return result;
}

static void put_filter_first(int signal)
{
    struct sigaction action;
    if (signal != SIGSEGV || !filter || REAL(sigaction)(signal, NULL, &action) != 0 ||
        action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN ||
        action.sa_sigaction == loans[signal].handler || action.sa_sigaction == filter_fault)
        return;
    filtered = action;
    action.sa_sigaction = filter_fault;
    action.sa_flags |= SA_SIGINFO;
    REAL(sigaction)(signal, &action, NULL);
}

bool dispositions_filter_faults(fault_filter *chosen)
{
    if (!loan_of(SIGSEGV))
        return false;
    if (!atomic_exchange(&filter, chosen))
        put_filter_first(SIGSEGV);
    return true;
}

/* libc's older functions call its sigaction directly. They differ in the flags that they give a
 * handler, so each still installs its own. */
static sighandler_t set_handler(sighandler_t (*next)(int, sighandler_t), int signal,
                                sighandler_t handler)
{
    struct loan *loan = loan_of(signal);
    if (!loan || handler == SIG_ERR)
        return next(signal, handler);

    struct sigaction action = {.sa_handler = handler};
    sighandler_t shown = loan->shown.sa_handler, ours = catching(loan->handler).sa_handler;
    if (handler != SIG_HOLD)
        note_change(signal, &action);
    bool borrow = has_no_use(loan, handler);
    sighandler_t before = next(signal, borrow ? SIG_IGN : handler);
    if (borrow) {
        action = catching(loan->handler);
        REAL(sigaction)(signal, &action, NULL);
        catch_directly(signal);
    }
    if (before == catching(filter_fault).sa_handler)
        before = filtered.sa_handler;
    put_filter_first(signal);
    return before == ours ? shown : before;
}

#define INTERPOSE_SIGNAL(name)                                                                     \
    INTERPOSE_LIBC(sighandler_t, name, (int number, sighandler_t handler))                         \
    {                                                                                              \
        return set_handler(REAL(name), number, handler);                                           \
    }

/* <signal.h> declares it only for old standards. */
sighandler_t bsd_signal(int number, sighandler_t handler);

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* programs still call sigset */
INTERPOSE_SIGNAL(signal)
INTERPOSE_SIGNAL(bsd_signal)
INTERPOSE_SIGNAL(ssignal)
INTERPOSE_SIGNAL(sysv_signal)
INTERPOSE_SIGNAL(__sysv_signal)
INTERPOSE_SIGNAL(sigset)

void dispositions_borrow(int signal, signal_handler *handler, bool even_if_ignored)
{
    struct loan *loan = &loans[signal];
    REAL(sigaction)(signal, NULL, &loan->shown);
    loan->inherited_ignored = even_if_ignored && loan->shown.sa_handler == SIG_IGN;
    loan->handler = handler;
    if (loan->inherited_ignored)
        ignored_signal = signal;

    /* libc adds its trampoline to the action, and does not export it. */
    struct kernel_action before = kernel_action_get(signal);
    struct sigaction action = catching(handler);
    REAL(sigaction)(signal, &action, NULL);
    template = kernel_action_get(signal);

    bool borrow = has_no_use(loan, loan->shown.sa_handler);
    if (borrow)
        catch_directly(signal);
    else
        kernel_action_set(signal, &before);
    if (signal == REQUEST_SIGNAL)
        listening_mark_set(borrow);
}

void dispositions_give_back(int signal)
{
    struct loan *loan = loan_of(signal);
    if (!loan)
        return;
    if (kernel_action_get(signal).handler == (uintptr_t)loan->handler)
        REAL(sigaction)(signal, &loan->shown, NULL);
    loan->handler = NULL;
    if (signal == REQUEST_SIGNAL)
        listening_mark_set(false);
}

struct kernel_action dispositions_action_for(signal_handler *handler)
{
    struct kernel_action action = template;
    action.handler = (uintptr_t)handler;
    action.mask = ALL_SIGNALS;
    return action;
}

bool dispositions_was_handled(int signal)
{
    return loans[signal].had_handler && loans[signal].shown.sa_handler == SIG_DFL;
}

void dispositions_take_default(const siginfo_t *info, ucontext_t *context)
{
    /* The same siginfo at the same instruction: a core file looks as it would have. */
    long pid = system_call(SYS_getpid), tid = system_call(SYS_gettid);
    kernel_action_set(info->si_signo, &(struct kernel_action){.handler = (uintptr_t)SIG_DFL});
    if (system_call(SYS_rt_tgsigqueueinfo, pid, tid, info->si_signo, info) != 0)
        system_call(SYS_tgkill, pid, tid, info->si_signo);
    sigdelset(&context->uc_sigmask, info->si_signo);
}

bool dispositions_handler_is_due(const ucontext_t *context)
{
    signal_mask due = 0, blocked;
    system_call(SYS_rt_sigpending, &due, sizeof due);
    memcpy(&blocked, &context->uc_sigmask, sizeof blocked);
    for (due &= ~blocked & ~signal_bit(SELF_READ_SIGNAL); due; due &= due - 1) {
        int signal = __builtin_ctzll(due) + 1;
        uintptr_t handler = kernel_action_get(signal).handler;
        if (handler != (uintptr_t)SIG_DFL && handler != (uintptr_t)SIG_IGN &&
            handler != (uintptr_t)loans[signal].handler)
            return true;
    }
    return false;
}

bool dispositions_hide_ignored(void)
{
    return loan_of(ignored_signal) && loans[ignored_signal].shown.sa_handler == SIG_IGN;
}

static void replace_handler(int signal, uintptr_t old, struct kernel_action action)
{
    if (kernel_action_get(signal).handler == old)
        kernel_action_set(signal, &action);
}

void dispositions_begin_launch(void)
{
    if (own_process_is_caller())
        launches++;
    replace_handler(ignored_signal, (uintptr_t)loans[ignored_signal].handler,
                    (struct kernel_action){.handler = (uintptr_t)SIG_IGN});
}

void dispositions_end_launch(void)
{
    if (!own_process_is_caller() || --launches == 0)
        replace_handler(ignored_signal, (uintptr_t)SIG_IGN,
                        dispositions_action_for(loans[ignored_signal].handler));
}
