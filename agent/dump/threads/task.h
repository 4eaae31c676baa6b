/* What the kernel says about the threads of this process. Async-signal-safe. */
#pragma once

#include "agent/dump/signals/interrupted_call.h"
#include "agent/dump/signals/signal_mask.h"
#include "agent/dump/signals/waiting.h"
#include "agent/shared/buffer.h"

#include <sys/types.h>

struct task_status {
    char name[64];
    char state;
};

/* Returns the descriptor that the functions below take, or a negative number if /proc is missing
 * or belongs to another pid namespace. They then fail. */
int tasks_open(void);

/* Adds a pid_t for each thread but the caller. */
void tasks_list(int tasks, struct buffer *tids);

bool task_read_status(int tasks, pid_t tid, struct task_status *status);

/* Says where the thread waits, without waking it. False if it is running. */
bool task_read_call(int tasks, pid_t tid, struct blocked_call *call);

/* `field` is "SigBlk" or "SigPnd". */
signal_mask task_read_signals(int tasks, pid_t tid, const char *field);

/* The words of the command line, with spaces between them. */
void task_read_command_line(struct buffer *text);

/* A thread's CPU time, which stays the same exactly as long as it does not run. -1 once the thread
 * has ended. */
nanoseconds task_cpu_time(pid_t tid);

/* Learns where libc keeps what task_thread_pointer goes by. For a thread that libc knows. */
void task_prepare(void);

/* The thread's pthread_t, or 0. */
uintptr_t task_thread_pointer(pid_t tid);
