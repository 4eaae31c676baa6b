/* through_register(pc) calls first_dex_pc from a frame whose marker names a register. */
#include <stackshake/dex_frames.h>

/* clang-format off */
__asm__(".text\n"
        ".globl through_register\n"
        "through_register: .cfi_startproc\n"
        "push %r12\n"
        ".cfi_adjust_cfa_offset 8\n"
        ".cfi_offset 12, -16\n"
        "mov %rdi, %r12\n"
        SHAKE_DEX_PC_IN_REGISTER(12)
        "call first_dex_pc@PLT\n"
        "pop %r12\n"
        "ret\n"
        ".cfi_endproc\n");
/* clang-format on */
