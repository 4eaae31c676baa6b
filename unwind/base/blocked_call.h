/* Where a thread waits in the kernel, and what that tells of its registers. */
#pragma once

#include "registers.h"

enum {
    CALL_UNKNOWN = -1,
    CALL_ARGUMENTS = 6,
};

/* As in /proc/PID/task/TID/syscall. */
struct blocked_call {
    long number; /* or CALL_UNKNOWN; then the arguments are unknown too */
    uintptr_t arguments[CALL_ARGUMENTS];
    uintptr_t sp;
    uintptr_t pc; /* after the instruction */
};

static inline void registers_from_call(struct registers *registers, const struct blocked_call *call)
{
    *registers = (struct registers){.known = 0};
    registers_set(registers, REGISTER_SP, call->sp);
    registers_set(registers, REGISTER_PC, call->pc);
    /* vfork keeps its return address in one of them. */
    for (size_t i = 0; call->number != CALL_UNKNOWN && i < CALL_ARGUMENTS; i++)
        registers_set(registers, register_of_argument(i), call->arguments[i]);
}
