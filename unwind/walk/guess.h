/* Finds the caller of a frame that has no CFI, and checks the find as far as it can be checked. */
#pragma once

#include "unwind/cfi/rule.h"
#include "unwind/cfi/step.h"

#include <stackshake/unwind.h>

/* Moves the registers on to the caller of `frame`, whose rule is given. Returns STEP_TAKEN,
 * STEP_NEEDS_REGISTER or STEP_NO_CFI. With a link register, it may find only a lower bound for the
 * caller's stack pointer, and then sets `*sp_is_guessed`. */
enum step_outcome guess_caller(struct registers *registers, struct stack_reader *stack,
                               const struct shake_frame *frame, struct rule rule,
                               bool *sp_is_guessed);

/* Whether a frame record at `fp` leads to the caller that a step has found. */
bool guess_confirms(const struct registers *caller, struct stack_reader *stack, uintptr_t fp);
