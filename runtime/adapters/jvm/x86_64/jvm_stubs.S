/* The stubs of jvm_stubs.h. Each passes its number to a common body in r11, which holds no
 * argument. */
#include "jvm_stubs.h"

#include <cet.h>

/* The frame of a body, below the saved rbp. */
#define SCRATCH (-8)
#define INTEGERS (-64) /* rdi, rsi, rdx, rcx, r8, r9, and rax for a variadic call */
#define FLOATS (-128)
#define FRAME_BYTES 128

.macro stubs name, count, body
    .balign JVM_STUB_BYTES
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    .cfi_startproc
    .set .Lindex, 0
    .rept \count
    _CET_ENDBR
    mov $.Lindex, %r11d
    jmp \body
    .balign JVM_STUB_BYTES
    .set .Lindex, .Lindex + 1
    .endr
    .cfi_endproc
    .size \name, . - \name
.endm

.macro save_arguments
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    sub $FRAME_BYTES, %rsp
    .set .Lslot, INTEGERS
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    mov %\register, .Lslot(%rbp)
    .set .Lslot, .Lslot + 8
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movsd %xmm\n, FLOATS + 8 * \n(%rbp)
    .endr
.endm

.macro restore_arguments
    .set .Lslot, INTEGERS
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    mov .Lslot(%rbp), %\register
    .set .Lslot, .Lslot + 8
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movsd FLOATS + 8 * \n(%rbp), %xmm\n
    .endr
.endm

    .text
    stubs jvm_call_stubs, JVM_CALL_STUBS, jvm_call_body
    stubs jvm_method_stubs, JVM_METHOD_STUBS, jvm_method_body

    .type jvm_call_body, @function
jvm_call_body:
    .cfi_startproc
    save_arguments
    mov %r11d, %esi
    mov %rbp, %rdx
    call jvm_before_call
    mov %rax, %r11
    restore_arguments
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    jmp *%r11
    .cfi_endproc
    .size jvm_call_body, . - jvm_call_body

    .globl jvm_method_return
    .hidden jvm_method_return
    .type jvm_method_body, @function
jvm_method_body:
    .cfi_startproc
    save_arguments
    mov %r11d, %esi
    lea SCRATCH(%rbp), %rdx
    call jvm_enter_method
    mov %rax, %r11

    /* Copies the rdx words of arguments, last first, and keeps the stack aligned. */
    test $1, %dl
    jz 2f
    push %rax
    jmp 2f
1:  push 16(%rbp, %rdx, 8)
2:  dec %rdx
    jns 1b

    restore_arguments
    call *%r11
jvm_method_return:
    mov INTEGERS(%rbp), %rdi
    mov %rax, INTEGERS(%rbp)
    movsd %xmm0, FLOATS(%rbp)
    lea SCRATCH(%rbp), %rsi
    call jvm_leave_method
    mov INTEGERS(%rbp), %rax
    movsd FLOATS(%rbp), %xmm0
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
    .cfi_endproc
    .size jvm_method_body, . - jvm_method_body

    .section .note.GNU-stack, "", @progbits
