/* through_register(pc) calls first_dex_pc from a frame whose marker names a register. */
#include <stackshake/dex_frames.h>

/* clang-format off */
__asm__(".text\n"
        ".globl through_register\n"
        "through_register: .cfi_startproc\n"
        "stp x22, x30, [sp, #-16]!\n"
        ".cfi_adjust_cfa_offset 16\n"
        ".cfi_offset 22, -16\n"
        ".cfi_offset 30, -8\n"
        "mov x22, x0\n"
        SHAKE_DEX_PC_IN_REGISTER(22)
        "bl first_dex_pc\n"
        "ldp x22, x30, [sp], #16\n"
        "ret\n"
        ".cfi_endproc\n");
/* clang-format on */
