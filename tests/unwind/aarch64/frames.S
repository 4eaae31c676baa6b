/* Frames of kinds that a compiler cannot be relied on to make. Those with a record sign their
 * return address. */
#include "assembly.inc"

.macro bare_function name
    .globl \name
    .type \name, %function
\name:
.endm

.macro save register
    str \register, [sp, 16]
    .cfi_rel_offset \register, 16
.endm

.macro restore register
    ldr \register, [sp, 16]
    .cfi_restore \register
.endm

function frame_based_on_saved_register
    push_record 32
    save x19
    mov x19, sp
    .cfi_def_cfa_register x19
    and sp, x19, -64
    blr x0
    mov sp, x19
    .cfi_def_cfa_register sp
    restore x19
    pop_record 32
    ret
end frame_based_on_saved_register

function frame_realigned
    push_record
    add x9, sp, 16
    .cfi_def_cfa x9, 0
    sub x10, sp, 16
    and sp, x10, -128
    str x9, [sp]
    .cfi_escape 0x0f, 3, 0x8f, 0, 0x06 /* def_cfa_expression: *sp */
    blr x0
    ldr x9, [sp]
    .cfi_def_cfa x9, 0
    sub sp, x9, 16
    .cfi_def_cfa sp, 16
    pop_record
    ret
end frame_realigned

function frame_clobbering_fp
    push_record 48
    mov x29, 0x5a5a
    blr x0
    pop_record 48
    ret
end frame_clobbering_fp

/* It also keeps its return address in a register that it has saved. */
function frame_with_rare_rules
    sub sp, sp, 32
    .cfi_adjust_cfa_offset 32
    .cfi_offset d8, -32
    .cfi_escape 0x14, 31, 0 /* DW_CFA_val_offset sp, 0, which clang's assembler lacks */
    save x19
    mov x19, x30
    .cfi_register x30, x19
    blr x0
    mov x30, x19
    .cfi_same_value x30
    restore x19
    add sp, sp, 32
    .cfi_adjust_cfa_offset -32
    ret
end frame_with_rare_rules

function frame_with_dex_pc
    push_record 32
    save x20
    mov x20, x1
    .cfi_escape 0x16, 0, 9, 0x0c, 0x44, 0x45, 0x58, 0x31, 0x13, 0x92, 20, 0
    blr x0
    .cfi_restore x0
    restore x20
    pop_record 32
    ret
end frame_with_dex_pc

function frame_returning_to
    stp x1, x30, [sp, -16]!
    .cfi_adjust_cfa_offset 16
    .cfi_rel_offset x30, 0
    blr x0
    ldp x1, x30, [sp], 16
    ret
end frame_returning_to

function frame_hiding_switch
    push_record 32
    save x19
    mov x19, sp
    mov sp, x1
    blr x0
    mov sp, x19
    restore x19
    pop_record 32
    ret
end frame_hiding_switch

function frame_with_damaged_cfi
    push_record
    .cfi_escape 0x09, 29, 0xff, 0xff, 0xff, 0x7f /* register: x29, 2^28 - 1 */
    blr x0
    pop_record
    ret
end frame_with_damaged_cfi

/* It saves x29 as any other register, so its CFI looks like that of a frame with a record. */
function frame_without_record
    stp x29, x30, [sp, -64]!
    .cfi_adjust_cfa_offset 64
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    bl frame_with_only_fp
    ldp x29, x30, [sp], 64
    .cfi_adjust_cfa_offset -64
    .cfi_restore x29
    .cfi_restore x30
    ret
end frame_without_record

bare_function frame_with_nothing
    bti c
    stp x29, x30, [sp, -16]!
    mov x29, 0
    blr x0
    ldp x29, x30, [sp], 16
    ret

/* As in GCC's frames, the record is not at the top, so it does not tell the caller's sp. */
bare_function frame_with_only_fp
bare_function stub_start
    bti c
    stp x29, x30, [sp, -48]!
    mov x29, sp
    blr x0
    ldp x29, x30, [sp], 48
    ret
bare_function stub_end
    brk 0
