/* Keeps a stop from making a system call fail. The kernel restarts most calls after one, but a few
 * give EINTR. How much it takes to restart those depends on the processor. */
#pragma once

#include "thread_hold.h"

#include <sys/user.h>

/* Asks a thread that has been seized to stop. `tasks` is as in task_files.h. `seen` gets what
 * held_call_restart needs to know of the moment before. */
void held_call_interrupt(int tasks, pid_t tid, struct blocked_call *seen);

/* Makes a call that has failed with EINTR start over, unless a signal handler runs first. The
 * thread is still held afterwards, but may have taken the hold's signal. */
void held_call_restart(struct thread_hold *hold, struct space *space, int tasks,
                       const struct user_regs_struct *saved, const struct blocked_call *seen);
