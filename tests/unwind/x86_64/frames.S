/* Frames of kinds that a compiler cannot be relied on to make. */

.macro function name
    .globl \name
    .type \name, @function
\name:
.endm

.macro save register
    push %\register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %\register, 0
.endm

.macro restore register
    pop %\register
    .cfi_adjust_cfa_offset -8
    .cfi_restore %\register
.endm

.macro return
    ret
    .cfi_endproc
.endm

    .text
function frame_based_on_saved_register
    .cfi_startproc
    save rbx
    mov %rsp, %rbx
    .cfi_def_cfa_register %rbx
    and $-64, %rsp
    call *%rdi
    mov %rbx, %rsp
    .cfi_def_cfa_register %rsp
    restore rbx
    return

function frame_realigned
    .cfi_startproc
    lea 8(%rsp), %rax
    .cfi_def_cfa %rax, 0
    and $-128, %rsp
    push %rax
    push %rax
    .cfi_escape 0x0f, 3, 0x77, 0, 0x06 /* def_cfa_expression: *rsp */
    call *%rdi
    pop %rax
    .cfi_def_cfa %rax, 0
    lea -8(%rax), %rsp
    .cfi_def_cfa %rsp, 8
    return

function frame_clobbering_fp
    .cfi_startproc
    save rbp
    mov $0x5a5a, %ebp
    call *%rdi
    restore rbp
    return

function frame_with_rare_rules
    .cfi_startproc
    sub $24, %rsp
    .cfi_adjust_cfa_offset 24
    .cfi_offset %xmm6, -32
    .cfi_escape 0x14, 7, 0 /* DW_CFA_val_offset rsp, 0, which clang's assembler lacks */
    call *%rdi
    add $24, %rsp
    .cfi_adjust_cfa_offset -24
    return

function frame_with_dex_pc
    .cfi_startproc
    save r12
    mov %rsi, %r12
    .cfi_escape 0x16, 0, 9, 0x0c, 0x44, 0x45, 0x58, 0x31, 0x13, 0x92, 12, 0
    call *%rdi
    .cfi_restore %rax
    restore r12
    return

function frame_returning_to
    .cfi_startproc
    push %rsi
    call *%rdi
    pop %rsi
    return

function frame_hiding_switch
    .cfi_startproc
    save rbx
    mov %rsp, %rbx
    mov %rsi, %rsp
    call *%rdi
    mov %rbx, %rsp
    restore rbx
    return

function frame_with_damaged_cfi
    .cfi_startproc
    save rbx
    .cfi_escape 0x09, 6, 0xff, 0xff, 0xff, 0x7f /* register: rbp, 2^28 - 1 */
    call *%rdi
    restore rbx
    return

function frame_without_record
    .cfi_startproc
    save rbx
    call frame_with_only_fp
    restore rbx
    return

function frame_with_nothing
    push %rbp
    xor %ebp, %ebp
    call *%rdi
    pop %rbp
    ret

function frame_with_only_fp
function stub_start
    push %rbp
    mov %rsp, %rbp
    call *%rdi
    pop %rbp
    ret
function stub_end
    int3

    .section .note.GNU-stack, "", @progbits
