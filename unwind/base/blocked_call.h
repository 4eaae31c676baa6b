/* Where a thread waits in the kernel, and what that tells of its registers. */
#pragma once

#include "call_registers.h"
#include "registers.h"

#include <string.h>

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

/* The pc of the thread's innermost frame. */
static inline uintptr_t call_shown_pc(const struct blocked_call *call)
{
    return call->pc - (call->number == CALL_UNKNOWN ? 0 : CALL_SHOWN_BYTES_BACK);
}

static inline bool call_differs_only_in_first(const struct blocked_call *a,
                                              const struct blocked_call *b)
{
    return a->number == b->number && a->sp == b->sp && a->pc == b->pc &&
           memcmp(a->arguments + 1, b->arguments + 1, sizeof a->arguments - sizeof(uintptr_t)) == 0;
}

static inline struct blocked_call call_from_registers(const struct registers *registers,
                                                      long number, uintptr_t pc)
{
    struct blocked_call call = {number, .sp = registers->value[REGISTER_SP], .pc = pc};
    for (size_t i = 0; i < CALL_ARGUMENTS; i++)
        call.arguments[i] = registers->value[register_of_argument(i)];
    return call;
}

static inline void registers_from_call(struct registers *registers, const struct blocked_call *call)
{
    *registers = (struct registers){.known = 0};
    registers_set(registers, REGISTER_SP, call->sp);
    registers_set(registers, REGISTER_PC, call_shown_pc(call));
    /* vfork keeps its return address in one of them. */
    for (size_t i = 0; call->number != CALL_UNKNOWN && i < CALL_ARGUMENTS; i++)
        registers_set(registers, register_of_argument(i), call->arguments[i]);
}
