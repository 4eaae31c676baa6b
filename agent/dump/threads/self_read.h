/* Makes a thread read its own stack, in a signal handler. It then goes on at once: it never waits
 * for the daemon, and many threads can be asked at one time. */
#pragma once

#include "agent/dump/signals/waiting.h"
#include "own_reading.h"

enum {
    SELF_READ_SLOTS = 64,
};

/* These are for the daemon thread. */
void self_read_begin_dump(void);

/* False if this libc offers SELF_READ_SIGNAL to programs. Then no thread may be asked. */
bool self_read_is_possible(void);

/* Whether there is room on the thread's stack for the signal's frame. */
bool self_read_has_room(pid_t tid, uintptr_t sp);

bool self_read_slot_is_free(size_t slot);

/* Asks `tid`, which was last seen in `call` (or null), to fill a free slot. With `is_pending`, an
 * earlier signal still waits for it. Returns false if that cannot be done. */
bool self_read_ask(size_t slot, pid_t tid, const struct blocked_call *call, bool is_pending);

/* The answer, or null if there is none yet. It is valid until the slot is used again. */
const struct reading *self_read_take_answer(size_t slot);

/* Returns false if it is too late, because the thread has begun to answer. */
bool self_read_withdraw(size_t slot);

/* Counts answers, so that the daemon can wait for the next one. */
uint32_t self_read_answer_count(void);
void self_read_await_answer(uint32_t count, nanoseconds limit);

/* Waits in a signal handler while `*word` is `value`, and answers for `context` meanwhile. Whoever
 * changes the word calls self_read_wake_parked. */
void self_read_park(const ucontext_t *context, _Atomic uint32_t *word, uint32_t value,
                    nanoseconds deadline);
void self_read_wake_parked(void);

/* For the constructor. */
void self_read_prepare(void);
