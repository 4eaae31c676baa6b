/* A stopped thread's registers, in the form that ptrace and core files share. */
#pragma once

#include "thread_view.h"

#include <sys/user.h>

/* The only kind of process and core that can be read. */
extern const uint16_t kernel_registers_machine;

/* Sets the view's registers, its thread pointer, and the call that the stop has interrupted. */
void kernel_registers_read(const struct user_regs_struct *saved, struct thread_view *view);

/* The kernel restarts most calls after a stop, but a few fail with EINTR. If this is one, makes it
 * start over unless a signal handler runs first, and returns true. */
bool kernel_registers_restart_call(struct user_regs_struct *saved);
