/* The thunks of thunks.h. Each passes its target to the target's body in x17, which holds no
 * argument. Jumps go through x16, so they may land wherever a call may. */
#include "assembly.inc"
#include "runtime/adapters/thunk_layout.h"

/* The frame of a body, below its frame record. It starts with a struct call and a struct
 * thunk_call. Each word of it is set, since a stale one could keep a lost object alive. */
#define FRAME_BYTES 240
#define CALL (-FRAME_BYTES)
#define TARGET (CALL + 24)
#define INTEGERS (TARGET + 16) /* x0 to x7, and x8 for a result in memory */
#define RESULT (INTEGERS + 64)
#define FLOATS (-128)

.macro call_hook hook
    add x0, x29, #CALL
    add x1, x29, #TARGET
    ldr x17, [x1]
    ldr x16, [x17, #\hook]
    blr x16
    ldr x17, [x29, #TARGET]
.endm

.macro for_arguments pair, single
    \pair x0, x1, [x29, #INTEGERS]
    \pair x2, x3, [x29, #INTEGERS + 16]
    \pair x4, x5, [x29, #INTEGERS + 32]
    \pair x6, x7, [x29, #INTEGERS + 48]
    \single x8, [x29, #RESULT]
    \pair q0, q1, [x29, #FLOATS]
    \pair q2, q3, [x29, #FLOATS + 32]
    \pair q4, q5, [x29, #FLOATS + 64]
    \pair q6, q7, [x29, #FLOATS + 96]
.endm

/* Makes a frame, and saves the arguments in it. The hooks' call has the return address `pc`.
 * x30 is not signed: unwinders could not be told that thunk_at_entry's is, but its `pc` is not. */
.macro enter_frame pc
    mov x9, x29
    mov x10, sp
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
    stp x9, \pc, [sp, #CALL]!
    stp x10, x17, [x29, #TARGET - 8]
    str xzr, [x29, #TARGET + 8]
    for_arguments stp, str
.endm

.macro leave_frame
    mov sp, x29
    ldp x29, x30, [sp], #16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
.endm

/* A thunk's landing pad comes from `function`, or from the end of the round before. */
function thunks
    .set .Ltarget, 0
    .rept THUNK_COUNT
    adrp x17, thunk_targets + .Ltarget
    add x17, x17, #:lo12:thunk_targets + .Ltarget
    b .Lto_body
    bti c
    .set .Ltarget, .Ltarget + THUNK_TARGET_BYTES
    .endr
.Lto_body:
    ldr x16, [x17]
    br x16
end thunks

function thunk_before
    enter_frame x30
    call_hook THUNK_BEFORE
    for_arguments ldp, ldr
    leave_frame
    ldr x16, [x17, #THUNK_FUNCTION]
    br x16
end thunk_before

/* While the hook runs, the return address that an unwinder finds is the function's second byte. It
 * has a column of its own, so that x30 is restored too, and leads on to the function's caller. */
function thunk_at_entry
    ldr x15, [x17, #THUNK_FUNCTION]
    add x15, x15, #1
    .cfi_endproc
    .cfi_startproc
    .cfi_return_column x15
    .cfi_same_value x15
    enter_frame x15
    .cfi_offset x15, CALL + 8 - 16
    call_hook THUNK_BEFORE
    for_arguments ldp, ldr
    ldr x15, [x29, #CALL + 8]
    .cfi_same_value x15
    leave_frame
    ldr x16, [x17, #THUNK_FUNCTION]
    br x16
end thunk_at_entry

function thunk_around
    enter_frame x30
    call_hook THUNK_BEFORE
    /* Copies the arguments that lie on the stack, last first, and keeps the stack aligned. */
    ldr x9, [x17, #THUNK_STACK_WORDS]
    add x10, x29, #16
    tbz x9, #0, 2f
    sub x9, x9, #1
    ldr x11, [x10, x9, lsl #3]
    stp x11, xzr, [sp, #-16]!
    b 2f
1:  sub x9, x9, #2
    add x11, x10, x9, lsl #3
    ldp x11, x12, [x11]
    stp x11, x12, [sp, #-16]!
2:  cbnz x9, 1b
    for_arguments ldp, ldr
    ldr x16, [x17, #THUNK_FUNCTION]
    blr x16

    .globl thunk_return
    .hidden thunk_return
thunk_return:
    str x0, [x29, #RESULT]
    str q0, [x29, #FLOATS]
    call_hook THUNK_AFTER
    ldr x0, [x29, #RESULT]
    ldr q0, [x29, #FLOATS]
    leave_frame
    ret
end thunk_around
