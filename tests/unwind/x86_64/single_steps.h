/* Goes on with the steps that call_in_single_steps has begun. */
#pragma once

#include <stdbool.h>
#include <ucontext.h>

extern const char single_steps_end[];

/* For the handler of SIGTRAP. Returns whether the thread is inside the callee. */
static inline bool single_steps_go_on(ucontext_t *context)
{
    enum {
        TRAP_FLAG = 0x100
    };
    greg_t *registers = context->uc_mcontext.gregs;
    if (registers[REG_RIP] != (greg_t)single_steps_end)
        return true;
    registers[REG_EFL] &= ~TRAP_FLAG;
    return false;
}
