/* A thread as the kernel shows it. */
#pragma once

#include "blocked_call.h"

#include <string.h>
#include <sys/types.h>

enum {
    THREAD_NAME_BYTES = 64
};

struct thread_view {
    pid_t tid;    /* as the process itself knows it */
    pid_t tracer; /* 0 for none */
    char name[THREAD_NAME_BYTES];
    char state;      /* the kernel's letter */
    bool is_blocked; /* in `call` */
    struct blocked_call call;
    struct registers registers; /* a running thread shows none until it is held */
    uintptr_t thread_pointer;   /* its pthread_t, or 0 if that is unknown */
    uint64_t switches;          /* how often it has left a processor */
};

static inline bool thread_view_has_ended(const struct thread_view *view)
{
    return view->state == 'Z' || view->state == 'X';
}

/* Whether the thread slept all the time from one look to a later one. */
static inline bool thread_view_slept_until(const struct thread_view *before,
                                           const struct thread_view *after)
{
    return before->is_blocked && after->is_blocked && after->state != 'R' &&
           before->switches == after->switches &&
           memcmp(&before->call, &after->call, sizeof before->call) == 0;
}
