/* Finds the Lock or RLock that a thread waits for. Every read is checked. */
#pragma once

#include "runtime/adapters/thread_traits.h"

/* `call` is where the thread waits, and `frame` its innermost Python frame. */
void python_find_lock(const struct blocked_call *call, uintptr_t frame, struct lock_wait *wait);
