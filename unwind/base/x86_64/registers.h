/* The processor's registers, as the walkers see them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

/* DWARF's numbers, which are libunwind's too. */
enum {
    REGISTER_FP = 6,
    REGISTER_SP = 7,
    REGISTER_PC = 16,
    REGISTER_COUNT = 17,
    REGISTER_SPARE = 11, /* no call keeps r11, so no caller's rule can need it */
};

/* Sets of registers. */
enum {
    REGISTERS_ALL = (1 << REGISTER_COUNT) - 1,
    REGISTERS_CALLEE_SAVED = 1 << 3 | 1 << REGISTER_FP | 0xf << 12,
};

struct registers {
    uintptr_t value[REGISTER_COUNT];
    uint32_t known; /* bit n is set when value[n] is valid */
};

static inline bool registers_know(const struct registers *registers, unsigned number)
{
    return registers->known >> number & 1;
}

static inline void registers_set(struct registers *registers, unsigned number, uintptr_t value)
{
    registers->value[number] = value;
    registers->known |= 1U << number;
}

/* Where a ucontext_t keeps a register. */
size_t register_offset_in_context(unsigned number);

void registers_from_context(struct registers *registers, const ucontext_t *context);

/* Stores the caller's pc, sp and callee-saved registers. */
void registers_of_caller(struct registers *registers);

/* A function's frame record: its caller's frame pointer and the return address. It lies just
 * below the caller's stack pointer, so it is all that a walk needs to start from that caller. */
struct call {
    uintptr_t fp;
    uintptr_t pc;
};

/* Where the current function was called from. It is valid until that function returns, so the
 * function must be neither inlined nor left through a tail call while the value is in use. */
#define THIS_CALL() ((const struct call *)__builtin_frame_address(0))

static inline uintptr_t call_sp(const struct call *call)
{
    return (uintptr_t)(call + 1);
}

/* For a call that a function's first instruction has made: where that function will return to. */
static inline uintptr_t call_outer_pc(const struct call *call)
{
    return *(const uintptr_t *)call_sp(call);
}

/* A whole stack of one frame, which stands at the first instruction of a function. */
struct lone_frame {
    struct call call;
    uintptr_t return_address;
};

static inline struct lone_frame lone_frame_of(const void *function)
{
    return (struct lone_frame){.call.pc = (uintptr_t)function + 1};
}

/* Calls function(argument) on the stack that ends at `top`, a multiple of 16. Its CFI leads back
 * to the caller's stack. */
void call_on_stack(void (*function)(void *), void *argument, void *top);
