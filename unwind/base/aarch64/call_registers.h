/* How the kernel of this processor takes a system call.
 *
 * The number stays in x8, but the result overwrites the first argument in x0. Only /proc shows the
 * kernel's copy of that, and only while the thread sleeps in the call. Before a signal or a stop,
 * the kernel rewinds a call that it will restart, and forgets that the thread was in one. */
#pragma once

#include <sys/syscall.h>

enum {
    CALL_INSTRUCTION_BYTES = 4,
    /* How far before that instruction's end debuggers show a thread that waits in it. */
    CALL_SHOWN_BYTES_BACK = CALL_INSTRUCTION_BYTES,
    /* Whether /proc shows no call for a thread that was stopped in one. */
    STOP_HIDES_CALL = 1,
    REGISTER_OF_CALL_NUMBER = 8,
};

#define CALL_INSTRUCTION 0xd4000001U /* svc #0 */

/* The calls that not every processor has. No call has these numbers: libc uses ppoll, pselect6 and
 * epoll_pwait instead. */
enum {
    CALL_POLL = -2,
    CALL_SELECT = -3,
    CALL_EPOLL_WAIT = -4,
    CALL_PAUSE = -5,
};
