/* System calls that bypass libc: no errno, no cancellation, no wrapper of the program's. */
#pragma once

#include "call_instruction.h"

#include <sys/syscall.h>

/* system_call(SYS_name, up to six integers or pointers) */
#define system_call(...) SYSTEM_CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSTEM_CALL_PADDED(number, a, b, c, d, e, f, ...)                                          \
    system_call6(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
