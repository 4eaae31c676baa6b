/* What the walkers know of the processor: its registers, its pointers and the state of a call. */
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
    REGISTER_LINK = REGISTER_PC, /* a call pushes its return address, so no register holds it */
    REGISTER_COUNT = 17,
    REGISTER_SPARE = 11, /* no call keeps r11, so no caller's rule can need it */
    REGISTER_SPARE_FOR_LINK = REGISTER_SPARE,
};

enum {
    REGISTERS_CALLEE_SAVED = 1 << 3 | 1 << REGISTER_FP | 0xf << 12,
};

enum {
    INSTRUCTION_ALIGNMENT = 1,
    SIGNAL_CONTEXT_OFFSET = 0,       /* from the stack pointer that a signal handler returns with */
    MOST_BYTES_ABOVE_DESCRIPTOR = 0, /* a thread's static TLS lies below its descriptor */
};

/* Where a ucontext_t keeps a register. */
static inline size_t register_offset_in_context(unsigned number)
{
    static const uint8_t slots[REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };
    return offsetof(ucontext_t, uc_mcontext.gregs) + slots[number] * sizeof(greg_t);
}

/* The register that passes an argument to a system call. */
static inline unsigned register_of_argument(size_t index)
{
    static const unsigned dwarf_numbers[] = {5, 4, 1, 10, 8, 9};
    return dwarf_numbers[index];
}

/* A return address, without any signature. */
static inline uintptr_t code_address_of(uintptr_t return_address)
{
    return return_address;
}

/* A pointer to data, without any tag. */
static inline uintptr_t data_address_of(uintptr_t pointer)
{
    return pointer;
}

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

/* Whether the call that had `outer_sp` and `outer_pc` has led to `call`, and not returned since. */
static inline bool call_is_within(const struct call *call, uintptr_t outer_sp, uintptr_t outer_pc)
{
    return call_sp(call) < outer_sp && ((const uintptr_t *)outer_sp)[-1] == outer_pc;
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

static inline const struct call *lone_frame_make(struct lone_frame *frame, const void *function)
{
    *frame = (struct lone_frame){.call.pc = (uintptr_t)function + 1};
    return &frame->call;
}
