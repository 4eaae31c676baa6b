/* A thread as the kernel shows it. */
#pragma once

#include "unwind/base/blocked_call.h"

#include <sys/types.h>

enum {
    THREAD_NAME_BYTES = 64
};

struct thread_view {
    pid_t tid; /* as the process itself knows it */
    char name[THREAD_NAME_BYTES];
    char state;      /* the kernel's letter */
    bool is_blocked; /* in `call` */
    struct blocked_call call;
    struct registers registers; /* a running thread shows none until it is held */
    uintptr_t thread_pointer;   /* its pthread_t, or 0 if that is unknown */
    uint64_t runs;              /* as count_runs gave just before the rest was read */
};

/* Whether it may have been stopped in a call that only its registers show. */
static inline bool thread_view_hides_call(const struct thread_view *view)
{
    return STOP_HIDES_CALL && view->is_blocked && view->call.number == CALL_UNKNOWN &&
           (view->state == 'T' || view->state == 't');
}

static inline bool thread_view_has_ended(const struct thread_view *view)
{
    return view->state == 'Z' || view->state == 'X';
}
