/* Starts a thread that libc does not know of. pthread_create allocates and locks, so a signal
 * handler cannot call it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The memory of one such thread at a time. */
struct bare_thread {
    void *stack_top;
    void *thread_pointer;
    _Atomic uint32_t tid; /* the kernel clears it, and wakes its waiters, when the thread ends */
};

/* Measures the TLS of the loaded modules. For a constructor. Returns false if libc lays its threads
 * out in an unknown way; then no thread may be started. */
bool bare_thread_prepare(void);

/* Runs `function` on a new thread, which has all signals blocked. Its TLS is zero at first, and
 * kept from one start to the next. `tid` must be 0. Returns 0 or -errno. Async-signal-safe. */
long bare_thread_start(struct bare_thread *thread, void (*function)(void));
