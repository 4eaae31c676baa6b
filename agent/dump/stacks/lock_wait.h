/* Finds the lock that a thread waits for, and who owns it. */
#pragma once

#include "runtime/adapters/adapter.h"

extern const char lock_wait_pthread_kind[];

/* Fills `traits` with what the adapters say, and with a wait for a pthread mutex. */
void lock_wait_describe(const struct dumped_thread *thread, const struct adapter *const *adapters,
                        struct thread_traits *traits);
