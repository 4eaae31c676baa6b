/* A function called NAME that calls its argument from a frame of FRAME bytes. It is in assembly so
 * that the call has the same offset whatever the size. */
__asm__(".text\n"
        ".globl " NAME "\n"
        ".type " NAME ", @function\n" NAME ":\n"
        ".cfi_startproc\n"
        "sub $" FRAME ", %rsp\n"
        ".cfi_adjust_cfa_offset " FRAME "\n"
        "call *%rdi\n"
        "add $" FRAME ", %rsp\n"
        ".cfi_adjust_cfa_offset -" FRAME "\n"
        "ret\n"
        ".cfi_endproc\n"
        ".size " NAME ", . - " NAME "\n");
