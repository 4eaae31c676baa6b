/* How the kernel of this processor takes a system call. */
#pragma once

#include <sys/syscall.h>

enum {
    CALL_INSTRUCTION_BYTES = 2,
    /* How far before that instruction's end debuggers show a thread that waits in it. */
    CALL_SHOWN_BYTES_BACK = 0,
    /* Whether /proc shows no call for a thread that was stopped in one. */
    STOP_HIDES_CALL = 0,
};

/* The calls that not every processor has. */
enum {
    CALL_POLL = SYS_poll,
    CALL_SELECT = SYS_select,
    CALL_EPOLL_WAIT = SYS_epoll_wait,
    CALL_PAUSE = SYS_pause,
};
