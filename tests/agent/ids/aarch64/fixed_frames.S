/* Functions whose return addresses are the same with every toolchain: their section is linked at a
 * fixed address. Each takes a list of steps, and calls its first with the rest. */
.macro FUNCTION name
    .globl \name
    .type \name, %function
    .balign 32
\name:
    .cfi_startproc
    hint 34 /* bti c */
    str x30, [sp, -16]!
    .cfi_adjust_cfa_offset 16
    .cfi_offset x30, -16
.endm

.macro END name
    ldr x30, [sp], 16
    .cfi_adjust_cfa_offset -16
    .cfi_restore x30
    ret
    .cfi_endproc
    .size \name, . - \name
.endm

.macro RELAY name, is_outermost=0
FUNCTION \name
    .if \is_outermost
    .cfi_undefined x30
    .endif
    ldr x1, [x0], 8
    blr x1
END \name
.endm

    .section .fixed, "ax"
RELAY fixed_root, 1
RELAY fixed_first
RELAY fixed_second

/* Its two steps are an allocator and a size. */
FUNCTION fixed_leaf
    ldp x1, x0, [x0]
    blr x1
END fixed_leaf

/* A relay with a frame pointer, to be copied into anonymous memory. */
    .section .rodata
    .balign 4
    .globl generated_relay, generated_relay_end
generated_relay:
    stp x29, x30, [sp, -16]!
    mov x29, sp
    ldr x1, [x0], 8
    blr x1
    ldp x29, x30, [sp], 16
    ret
generated_relay_end:

    .section .note.GNU-stack, "", %progbits
