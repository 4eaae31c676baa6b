/* void sized_frame(void (*next)(void)), called NAME as well, with a frame of FRAME bytes and a word.
 * Builds that differ in FRAME alone have their call at the same offset. */
    .set BYTES, FRAME + 8

    .cfi_sections .eh_frame, .debug_frame
    .text
    .globl sized_frame, NAME
    .type NAME, %function
sized_frame:
NAME:
    .cfi_startproc
    sub sp, sp, BYTES >> 12, lsl 12
    .cfi_adjust_cfa_offset BYTES & ~0xfff
    sub sp, sp, BYTES & 0xfff
    .cfi_adjust_cfa_offset BYTES & 0xfff
    str x30, [sp]
    .cfi_rel_offset x30, 0
    blr x0
    ldr x30, [sp]
    .cfi_restore x30
    add sp, sp, BYTES & 0xfff
    .cfi_adjust_cfa_offset -(BYTES & 0xfff)
    add sp, sp, BYTES >> 12, lsl 12
    .cfi_def_cfa_offset 0
    ret
    .cfi_endproc
    .size NAME, . - NAME

    .section .note.GNU-stack, "", %progbits
