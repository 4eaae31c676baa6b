/* The thunks of thunks.h. Each passes its target to the target's body in r11, which holds no
 * argument. */
#include "assembly.inc"
#include "runtime/adapters/thunk_layout.h"

/* The frame of a body, below the saved rbp. It starts with a struct thunk_call, whose last members
 * are the saved registers. */
#define FRAME_BYTES 200
#define TARGET (-FRAME_BYTES)
#define INTEGERS (TARGET + 16) /* rdi, rsi, rdx, rcx, r8, r9, and rax for a variadic call */
#define RESULT (INTEGERS + 48)
#define FLOATS (-128)

.macro call_hook hook
    mov %rbp, %rdi
    lea TARGET(%rbp), %rsi
    mov TARGET(%rbp), %r11
    call *\hook(%r11)
    mov TARGET(%rbp), %r11
.endm

/* Makes a frame, saves the arguments in it and runs the `before` hook. */
.macro enter_and_hook
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    sub $FRAME_BYTES, %rsp
    mov %r11, TARGET(%rbp)
    movq $0, TARGET + 8(%rbp) /* a stale word could keep a lost object alive */
    .set .Lslot, INTEGERS
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    mov %\register, .Lslot(%rbp)
    .set .Lslot, .Lslot + 8
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups %xmm\n, FLOATS + 16 * \n(%rbp)
    .endr
    and $-16, %rsp
    call_hook THUNK_BEFORE
.endm

.macro restore_arguments
    .set .Lslot, INTEGERS
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    mov .Lslot(%rbp), %\register
    .set .Lslot, .Lslot + 8
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups FLOATS + 16 * \n(%rbp), %xmm\n
    .endr
.endm

.macro leave_frame
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
.endm

/* A thunk's landing pad comes from `function`, or from the end of the round before. */
function thunks
    .set .Ltarget, 0
    .rept THUNK_COUNT
    lea thunk_targets + .Ltarget(%rip), %r11
    notrack jmp *(%r11)
    .balign THUNK_BYTES
    _CET_ENDBR
    .set .Ltarget, .Ltarget + THUNK_TARGET_BYTES
    .endr
end thunks

function thunk_before
    enter_and_hook
    restore_arguments
    leave_frame
    jmp *THUNK_FUNCTION(%r11)
end thunk_before

/* It pushes the address of the function's second byte as if that had called it. This makes a frame
 * record that any unwinder follows to the function, and on to its caller. */
function thunk_at_entry
    mov THUNK_FUNCTION(%r11), %r10
    inc %r10
    push %r10
    enter_and_hook
    restore_arguments
    leave_frame
    pop %r10
    jmp *THUNK_FUNCTION(%r11)
end thunk_at_entry

function thunk_around
    enter_and_hook
    /* Copies the arguments that lie on the stack, last first, and keeps the stack aligned. */
    mov THUNK_STACK_WORDS(%r11), %rdx
    test $1, %dl
    jz 2f
    push %rax
    jmp 2f
1:  push 16(%rbp, %rdx, 8)
2:  dec %rdx
    jns 1b
    restore_arguments
    call *THUNK_FUNCTION(%r11)

    .globl thunk_return
    .hidden thunk_return
thunk_return:
    mov %rax, RESULT(%rbp)
    movups %xmm0, FLOATS(%rbp)
    call_hook THUNK_AFTER
    mov RESULT(%rbp), %rax
    movups FLOATS(%rbp), %xmm0
    leave_frame
    ret
end thunk_around
