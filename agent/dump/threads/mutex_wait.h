/* Finds who owns the pthread mutex that a thread waits for, and the cycles among such threads. */
#pragma once

#include "agent/shared/snapshot.h"
#include "reading.h"

/* Sets `mutex` and `mutex_owner` if the thread waits for one. */
void mutex_wait_find(const struct reading *reading, struct snapshot_stack *stack);

/* Sets each thread's `waits_for` and `deadlock`. `tasks` is as in task.h. */
void mutex_wait_link(struct snapshot *snapshot, int tasks);
