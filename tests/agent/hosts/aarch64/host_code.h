/* The machine code that some hosts need. */
#pragma once

#include <stdint.h>

/* Calls `fn` with the stack pointer at `top`, or on the current stack if `top` is null. */
#define CALL_ON_STACK(fn, top)                                                                     \
    __asm__ volatile("mov x19, sp\n\t"                                                             \
                     "cmp %1, 0\n\t"                                                               \
                     "csel x0, %1, x19, ne\n\t"                                                    \
                     "and sp, x0, -16\n\t"                                                         \
                     "blr %0\n\t"                                                                  \
                     "mov sp, x19"                                                                 \
                     :                                                                             \
                     : "r"(fn), "r"(top)                                                           \
                     : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11",   \
                       "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x30", "memory",    \
                       "cc")

/* Each relay is a function that calls its argument. */

static const uint32_t relay_with_frame_pointer[] = {
    0xa9bf7bfd, /* stp x29, x30, [sp, -16]! */
    0x910003fd, /* mov x29, sp */
    0xd63f0000, /* blr x0 */
    0xa8c17bfd, /* ldp x29, x30, [sp], 16 */
    0xd65f03c0, /* ret */
};

static const uint32_t described_relay[] = {
    0xf81e0ffe, /* str x30, [sp, -32]! */
    0xd63f0000, /* blr x0 */
    0xf84207fe, /* ldr x30, [sp], 32 */
    0xd65f03c0, /* ret */
};

/* Its CIE, from the code alignment on: the CFA is sp, and the return address is in x30. */
#define RELAY_CIE 4, 0x78, 30, 1, 0, 0x0c, 31, 0, 0, 0, 0, 0
/* Its FDE's program: x30 is at CFA-32 from the first instruction's end to the third's. */
#define RELAY_PROGRAM 0x41, 0x0e, 32, 0x9e, 4, 0x42, 0x0e, 0, 0xde, 0, 0, 0, 0, 0, 0
