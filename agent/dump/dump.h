/* Prints every thread's stack on a signal, and records a crash's. docs/dump.md is its manual. */
#pragma once

/* Arms the dump. For the agent's constructor, after the unwinder and the adapters have started. */
void dump_start(void);

/* Call it before the program installs a seccomp filter. Any system call of a dump might then kill
 * the process, so there are no more dumps. */
void dump_enter_sandbox(void);
