/* What the walkers know of the processor: its registers, its pointers and the state of a call. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

/* DWARF's numbers, which are libunwind's too. */
enum {
    REGISTER_FP = 29,
    REGISTER_LINK = 30,
    REGISTER_SP = 31,
    REGISTER_PC = 32,
    REGISTER_COUNT = 33,
    /* A veneer may change x16 and x17 in any call, so no caller's rule can need them. */
    REGISTER_SPARE = 17,
    REGISTER_SPARE_FOR_LINK = 16,
};

enum {
    REGISTERS_CALLEE_SAVED = 0x3ff << 19 | 1 << REGISTER_FP
};

enum {
    INSTRUCTION_ALIGNMENT = 4,
    /* From the stack pointer that a signal handler returns with. A siginfo_t comes first. */
    SIGNAL_CONTEXT_OFFSET = 128,
    MOST_BYTES_ABOVE_DESCRIPTOR = 64 << 20, /* a thread's static TLS lies there */
};

/* Where a ucontext_t keeps a register. x0 to x30, sp and pc lie in a row. */
static inline size_t register_offset_in_context(unsigned number)
{
    return offsetof(ucontext_t, uc_mcontext.regs) + number * sizeof(uintptr_t);
}

/* The register that passes an argument to a system call. */
static inline unsigned register_of_argument(size_t index)
{
    return (unsigned)index;
}

/* A return address, without any signature. The processor knows which bits hold one, and where it
 * has no pointer authentication, the instruction (xpaclri) does nothing. */
static inline uintptr_t code_address_of(uintptr_t return_address)
{
    register uintptr_t link __asm__("x30") = return_address;
    __asm__("hint #7" : "+r"(link));
    return link;
}

/* A pointer to data, without any tag. Loads and stores ignore the top byte. */
static inline uintptr_t data_address_of(uintptr_t pointer)
{
    return pointer << 8 >> 8;
}

/* All that a walk needs to start from a function's caller. A frame record may lie anywhere in its
 * frame, so it does not tell the stack pointer. */
struct call {
    uintptr_t fp;
    uintptr_t pc; /* without its signature */
    uintptr_t sp;
};

/* Clang's __builtin_dwarf_cfa gives the frame record instead. */
#ifdef __clang__
#define STACK_POINTER_ON_ENTRY() ((uintptr_t)__builtin_sponentry())
#else
#define STACK_POINTER_ON_ENTRY() ((uintptr_t)__builtin_dwarf_cfa())
#endif

/* Where the current function was called from. Each use makes a copy that is valid until the end of
 * its block, and the function must not be inlined. */
#define THIS_CALL()                                                                                \
    (&(const struct call){*(const uintptr_t *)__builtin_frame_address(0),                          \
                          (uintptr_t)__builtin_return_address(0), STACK_POINTER_ON_ENTRY()})

static inline uintptr_t call_sp(const struct call *call)
{
    return call->sp;
}

/* Whether the call that had `outer_sp` and `outer_pc` has led to `call`, and not returned since.
 * Code that keeps no frame records hides it. */
static inline bool call_is_within(const struct call *call, uintptr_t outer_sp, uintptr_t outer_pc)
{
    const size_t record_bytes = 2 * sizeof(uintptr_t);
    uintptr_t pc = 0;
    for (uintptr_t low = call->sp, fp = call->fp; fp >= low && fp <= outer_sp - record_bytes;) {
        const uintptr_t *record = (const uintptr_t *)fp;
        low = fp + record_bytes;
        fp = record[0];
        pc = record[1];
    }
    return code_address_of(pc) == outer_pc;
}

/* For a call that a function's first instruction has made: where that function will return to. That
 * is still in x30, of which the maker of such a call puts a copy just below the stack pointer. */
static inline uintptr_t call_outer_pc(const struct call *call)
{
    return ((const uintptr_t *)call->sp)[-1];
}

/* A whole stack of one frame, which stands at the first instruction of a function. */
struct lone_frame {
    _Alignas(16) struct call call;
    uintptr_t return_address;
};

static inline const struct call *lone_frame_make(struct lone_frame *frame, const void *function)
{
    *frame = (struct lone_frame){.call = {0, (uintptr_t)function + 1, (uintptr_t)(frame + 1)}};
    return &frame->call;
}
