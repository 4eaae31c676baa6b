/* Functions with each kind of start that a detour moves or must refuse. */
#include "../prologues.inc"

    .data
    .balign 8
addend: .quad 1000

    .text
.macro WITH_FRAME name, pad, unpad
BEGIN \name, movable
    .ifnb \pad
    \pad
    .endif
    .ifnb \unpad
    .cfi_negate_ra_state
    .endif
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    bl .Lglobal
    ldp x29, x30, [sp], #16
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    .ifnb \unpad
    \unpad
    .cfi_negate_ra_state
    .endif
    ret
END \name
.endm

WITH_FRAME starts_with_frame
WITH_FRAME starts_with_landing_pad, "bti c"
WITH_FRAME starts_with_signing, paciasp, autiasp

BEGIN starts_with_branch_on_zero, movable
    cbz x0, 1f
    add x0, x0, #5
    ret
1:  mov x0, #9
    ret
END starts_with_branch_on_zero

BEGIN starts_with_branch_on_bit, movable
    tbnz x0, #63, 1f
    add x0, x0, #5
    ret
1:  mov x0, #-7
    ret
END starts_with_branch_on_bit

BEGIN starts_with_jump, movable
    b .Lglobal
END starts_with_jump

BEGIN starts_with_address, movable
    adr x1, .Lconstant + 1
    ldrb w1, [x1]
    add x0, x0, x1
    ret
END starts_with_address

.macro WITH_LITERAL name, load, register, move:vararg
BEGIN \name, movable
    \load \register, .Lconstant
    \move
    add x0, x0, x1
    ret
END \name
.endm

WITH_LITERAL starts_with_literal, ldr, x1
WITH_LITERAL starts_with_short_literal, ldr, w1
WITH_LITERAL starts_with_signed_literal, ldrsw, x1
WITH_LITERAL starts_with_float_literal, ldr, s3, fmov x1, d3
WITH_LITERAL starts_with_double_literal, ldr, d3, fmov x1, d3
WITH_LITERAL starts_with_vector_literal, ldr, q3, mov x1, v3.d[1]
WITH_LITERAL starts_with_prefetch, prfm, pldl1keep, mov x1, #3

    .balign 16
.Lconstant: .quad 0x1122334485667788, 42

BEGIN is_one_instruction, movable
    ret
END is_one_instruction

/* Last, since the others call it. */
BEGIN starts_with_global, movable
.Lglobal:
    adrp x1, addend
    ldr x1, [x1, #:lo12:addend]
    add x0, x0, x1
    ret
END starts_with_global

BEGIN loops_into_its_start, immovable
1:  subs x0, x0, #1
    b.gt 1b
    ret
END loops_into_its_start

BEGIN is_too_short, immovable
    bti c
END is_too_short

BEGIN starts_with_call, immovable
    bl .Lglobal
    udf #0
END starts_with_call

BEGIN starts_with_indirect_call, immovable
    blr x0
    udf #0
END starts_with_indirect_call

BEGIN starts_with_breakpoint, immovable
    brk #0
    ret
END starts_with_breakpoint

    .section .note.GNU-stack, "", @progbits
