/* The processor's registers, as the walkers see them. */
#pragma once

#include "processor.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#define REGISTERS_ALL ((UINT64_C(1) << REGISTER_COUNT) - 1)

/* If so, a call leaves its return address in REGISTER_LINK. The callee may keep it there, or save
 * it anywhere in its frame. Otherwise the address is always the word below the caller's frame. */
enum {
    HAS_LINK_REGISTER = REGISTER_LINK != REGISTER_PC
};

struct registers {
    uintptr_t value[REGISTER_COUNT];
    uint64_t known; /* bit n is set when value[n] is valid */
};

static inline bool registers_know(const struct registers *registers, unsigned number)
{
    return registers->known >> number & 1;
}

static inline void registers_set(struct registers *registers, unsigned number, uintptr_t value)
{
    registers->value[number] = value;
    registers->known |= UINT64_C(1) << number;
}

/* Forgets all but the frame pointer, and moves on to a caller. */
static inline void registers_return_to(struct registers *registers, uintptr_t pc, uintptr_t sp)
{
    registers->known &= UINT64_C(1) << REGISTER_FP;
    registers_set(registers, REGISTER_PC, pc);
    registers_set(registers, REGISTER_SP, sp);
}

void registers_from_context(struct registers *registers, const ucontext_t *context);

/* Stores the caller's pc, sp and callee-saved registers. */
void registers_of_caller(struct registers *registers);

/* Calls function(argument) on the stack that ends at `top`, a multiple of 16. Its CFI leads back
 * to the caller's stack. */
void call_on_stack(void (*function)(void *), void *argument, void *top);
