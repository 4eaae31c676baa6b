/* The general step out of one frame, which libunwind takes where no simple rule fits. */
#pragma once

#include "unwind/base/registers.h"
#include "unwind/space/stack_reader.h"

enum step_outcome {
    STEP_TAKEN,
    STEP_OUTERMOST,
    STEP_NO_CFI,
    STEP_DAMAGED,
    STEP_STACK_SWITCH,
    STEP_UNREADABLE,
    STEP_NEEDS_REGISTER,
    STEP_UNAVAILABLE,
};

struct step {
    const struct module *module; /* null for generated code */
    uintptr_t address;           /* inside the frame's current instruction */
    struct registers *registers; /* become the caller's, if the step is taken */
    struct stack_reader *stack;
    struct shortcut *shortcut; /* if not null, it is zeroed, and filled in if one can be kept */

    enum step_outcome outcome;
    bool was_signal_frame;
    bool nothing_registered; /* no JIT describes any code at the moment */
    uintptr_t dex_pc;
    uint32_t jit_origin;
};
