/* What /proc says about the threads of a process. Async-signal-safe.
 *
 * `tasks` is a descriptor for its folder /proc/PID/task. With a negative one, everything fails. */
#pragma once

#include "space.h"

/* Negative if /proc is missing or belongs to another pid namespace. */
int tasks_open_own(void);

/* Visits each thread but the caller. */
void tasks_list(int tasks, thread_visitor *visit, void *context);

/* Sets all but the thread pointer, without waking the thread. `tid` stays as given. False if it
 * does not exist. */
bool task_look(int tasks, pid_t tid, struct thread_view *view);

/* As count_runs in struct space; 0 if it does not exist. */
uint64_t task_count_runs(int tasks, pid_t tid);

/* Sets only the name and the state. */
bool task_read_status(int tasks, pid_t tid, struct thread_view *view);

/* The processor that the thread runs on or waits for, or -1. */
int task_read_processor(int tasks, pid_t tid);

/* Says where the thread waits. False if it is running. */
bool task_read_call(int tasks, pid_t tid, struct blocked_call *call);

/* The last number on a line of `status`, or 0. `field` is, say, "\nSigBlk:". */
uint64_t task_read_number(int tasks, pid_t tid, const char *field, unsigned base);

/* The pthread_t of a thread of the current space, or 0. */
uintptr_t task_thread_pointer(pid_t tid);

enum {
    COMMAND_LINE_BYTES = 4096
};

/* Reads a file such as /proc/PID/cmdline, and puts spaces between its words. */
void task_read_command_line(const char *path, char text[COMMAND_LINE_BYTES]);
