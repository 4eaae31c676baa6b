/* Finds the caller of a frame that has no CFI, and checks the find as far as it can be checked. */
#pragma once

#include "unwind/cfi/rule.h"
#include "unwind/cfi/step.h"

#include <stackshake/unwind.h>

/* Moves the registers on to the caller of `frame`, whose rule is given. Returns STEP_TAKEN,
 * STEP_NEEDS_REGISTER or STEP_NO_CFI. */
enum step_outcome guess_caller(struct registers *registers, struct stack_reader *stack,
                               const struct shake_frame *frame, struct rule rule);
