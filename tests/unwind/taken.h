/* A stack taken from a callback, for tests to look at afterwards. */
#pragma once

#include <stackshake/unwind.h>
#include <stdbool.h>

enum {
    TAKEN_DEPTH = 64
};

extern struct taken {
    struct shake_frame frames[TAKEN_DEPTH]; /* [0] is take_stack's, and [1] its caller's */
    int depth;
    enum shake_end end;
    uint64_t id;
    int backtrace_depth;
} taken;

void take_stack(void);

/* The name of a taken frame's function, or "". It is valid until the next call. */
const char *taken_name(int index);
