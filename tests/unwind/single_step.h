/* Interrupts a thread at every instruction. */
#pragma once

#include <signal.h>

/* Until single_step_stop, the handler gets a SIGTRAP before each instruction. The code that is
 * stepped through must not block that signal. */
void single_step_start(void (*handler)(int, siginfo_t *, void *));
void single_step_stop(void);
