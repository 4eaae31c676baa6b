/* void sized_frame(void (*next)(void)), called NAME as well, with a frame of FRAME bytes. Builds that
 * differ in FRAME alone have their call at the same offset. */
    .cfi_sections .eh_frame, .debug_frame
    .text
    .globl sized_frame, NAME
    .type NAME, @function
sized_frame:
NAME:
    .cfi_startproc
    sub $FRAME, %rsp
    .cfi_adjust_cfa_offset FRAME
    call *%rdi
    add $FRAME, %rsp
    .cfi_adjust_cfa_offset -FRAME
    ret
    .cfi_endproc
    .size NAME, . - NAME

    .section .note.GNU-stack, "", @progbits
