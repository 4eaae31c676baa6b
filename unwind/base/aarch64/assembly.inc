/* What every file of assembly starts with. */

/* A hidden function, which may be called through a pointer. */
.macro function name
    .globl \name
    .hidden \name
    .type \name, %function
    .p2align 4
\name:
    .cfi_startproc
    bti c
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

/* Signs the return address, and makes a frame of so many bytes with its record at the bottom. */
.macro push_record bytes=16
    paciasp
    .cfi_negate_ra_state
    stp x29, x30, [sp, -\bytes]!
    .cfi_adjust_cfa_offset \bytes
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    mov x29, sp
.endm

.macro pop_record bytes=16
    ldp x29, x30, [sp], \bytes
    .cfi_adjust_cfa_offset -\bytes
    .cfi_restore x29
    .cfi_restore x30
    autiasp
    .cfi_negate_ra_state
.endm

    .section .note.GNU-stack, "", %progbits

/* Without this note in every object, the linker would turn off BTI for the whole module. */
    .section .note.gnu.property, "a"
    .p2align 3
    .long 4, 16, 5 /* the sizes of the name and of the property; NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long 0xc0000000, 4, 3, 0 /* GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI and PAC */

    .text
