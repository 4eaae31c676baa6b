/* Takes readings of this process's threads, with the attached adapters. Async-signal-safe. */
#pragma once

#include "agent/dump/signals/interrupted_call.h"
#include "agent/dump/stacks/reading.h"

/* Reads a thread that waits in `call`, from another thread. Returns false if the thread has to read
 * itself for the whole answer. */
bool reading_take_blocked(struct reading *reading, pid_t tid, const struct blocked_call *call);

/* Reads the calling thread, from a signal handler. `seen` is as for interrupted_call_find. */
void reading_take_own(struct reading *reading, const ucontext_t *context,
                      const struct blocked_call *seen);

/* Tell the adapters that a dump begins and ends. */
void reading_begin_dump(void);
void reading_end_dump(void);
