/* Stops one thread of another process with ptrace, and lets it go on as if nothing had happened.
 *
 * The stop sends no signal. If the holder dies, the kernel releases the thread, and delivers any
 * signal that was on its way. */
#pragma once

#include "space.h"

/* All zeros while the thread is not held. */
struct thread_hold {
    pid_t tid;
    int signal; /* that the thread was about to get */
};

/* Adds the thread's registers to `view`, which holds a recent look at it. Returns null, or why it
 * cannot. A thread that would not stop stays traced until the caller exits. Blocks SIGCHLD.
 * `space` and `tasks` (task_files.h) are those of its process. */
const char *thread_hold_take(struct thread_hold *hold, struct space *space, int tasks, pid_t tid,
                             struct thread_view *view);

void thread_hold_release(struct thread_hold *hold);
