/* Borrows signals that the program has no use for, and keeps it from seeing that.
 *
 * The program is shown the action that it would see without the agent. When it installs a handler,
 * the signal is its own; when it puts the old action back, the signal is borrowed again. */
#pragma once

#include "signal_mask.h"

#include <stdbool.h>
#include <ucontext.h>

/* Catches `signal` whenever it would have its default action. With `even_if_ignored`, also if the
 * process has inherited it as ignored, as a shell's background jobs do SIGQUIT. The handler runs
 * with all signals blocked. For the constructor. */
void dispositions_borrow(int signal, signal_handler *handler, bool even_if_ignored);

/* Returns true if it has dealt with the fault, of which the program then hears nothing. */
typedef bool fault_filter(const siginfo_t *info, const ucontext_t *context);

/* From now on, runs `filter` before any handler that the program has for SIGSEGV. Returns false
 * unless that signal has been borrowed. */
bool dispositions_filter_faults(fault_filter *filter);

/* Gives a signal back for good. */
void dispositions_give_back(int signal);

/* The kernel's form of the action with which a signal is borrowed, for another handler. */
struct kernel_action dispositions_action_for(signal_handler *handler);

/* Whether the program had a handler for `signal`, and has gone back to the default action. */
bool dispositions_was_handled(int signal);

/* Lets the signal have its default action as soon as the handler that got these returns. */
void dispositions_take_default(const siginfo_t *info, ucontext_t *context);

/* Whether a handler of the program will run when the thread returns to `context`. */
bool dispositions_handler_is_due(const ucontext_t *context);

/* A new program inherits an ignored signal, but not a caught one. Call these around what starts
 * one, if dispositions_hide_ignored. */
bool dispositions_hide_ignored(void);
void dispositions_begin_launch(void);
void dispositions_end_launch(void);
