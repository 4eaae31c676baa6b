/* Clocks, polls and futexes, without libc. The dump never waits for anything without a limit. */
#pragma once

#include "unwind/base/system_call.h"

#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdint.h>
#include <time.h>

typedef int64_t nanoseconds;

#define MILLISECOND INT64_C(1000000)
#define SECOND (1000 * MILLISECOND)

/* Returns -1 if there is no such clock. */
static inline nanoseconds clock_read(clockid_t clock)
{
    struct timespec time = {0};
    if (system_call(SYS_clock_gettime, clock, &time) != 0)
        return -1;
    return time.tv_sec * SECOND + time.tv_nsec;
}

static inline nanoseconds clock_now(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

/* The CPU time of a thread of this process, which stays the same exactly as long as it does not
 * run. -1 once the thread has ended. */
static inline nanoseconds thread_cpu_time(pid_t tid)
{
    /* The clock that pthread_getcpuclockid makes. */
    const unsigned per_thread = 4, scheduler_time = 2;
    return clock_read((clockid_t)(~(unsigned)tid << 3 | per_thread | scheduler_time));
}

static inline void sleep_for(nanoseconds time)
{
    system_call(SYS_nanosleep, (&(struct timespec){time / SECOND, time % SECOND}));
}

/* As poll, for one descriptor. */
static inline long poll_one(struct pollfd *descriptor, nanoseconds limit)
{
    return system_call(SYS_ppoll, descriptor, 1,
                       (&(struct timespec){limit / SECOND, limit % SECOND}));
}

/* The wait is not FUTEX_PRIVATE, because the kernel's wake-up at the end of a thread is not, and
 * would pass it by. */
static inline void futex_wait(_Atomic uint32_t *word, uint32_t seen, nanoseconds limit)
{
    system_call(SYS_futex, word, FUTEX_WAIT, seen,
                (&(struct timespec){limit / SECOND, limit % SECOND}));
}

static inline void futex_wake(_Atomic uint32_t *word)
{
    system_call(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}
