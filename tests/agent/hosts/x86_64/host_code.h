/* The machine code that some hosts need. */
#pragma once

/* Calls `fn` with the stack pointer at `top`, or on the current stack if `top` is null. */
#define CALL_ON_STACK(fn, top)                                                                     \
    __asm__ volatile("mov %%rsp, %%rbx\n\t"                                                        \
                     "test %1, %1\n\t"                                                             \
                     "cmovnz %1, %%rsp\n\t"                                                        \
                     "and $-16, %%rsp\n\t"                                                         \
                     "call *%0\n\t"                                                                \
                     "mov %%rbx, %%rsp"                                                            \
                     : "+D"(fn), "+S"(top)                                                         \
                     :                                                                             \
                     : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "memory", "cc")

/* Each relay is a function that calls its argument. */

/* push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret */
static const unsigned char relay_with_frame_pointer[] = {0x55, 0x48, 0x89, 0xe5,
                                                         0xff, 0xd7, 0x5d, 0xc3};

/* sub $24,%rsp; call *%rdi; add $24,%rsp; ret */
static const unsigned char described_relay[] = {0x48, 0x83, 0xec, 24, 0xff, 0xd7,
                                                0x48, 0x83, 0xc4, 24, 0xc3};

/* Its CIE, from the code alignment on: the CFA is rsp+8, and the return address is below it. */
#define RELAY_CIE 1, 0x78, 16, 1, 0, 0x0c, 7, 8, 0x90, 1, 0, 0
/* Its FDE's program: the two stack adjustments. */
#define RELAY_PROGRAM 0x44, 0x0e, 32, 0x46, 0x0e, 8, 0, 0, 0, 0, 0, 0, 0, 0, 0
