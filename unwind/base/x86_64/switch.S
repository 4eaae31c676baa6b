/* The two things that C cannot do: read the caller's registers, and change stacks. */
#include "assembly.inc"

/* Fills a struct registers: 17 values by DWARF number, then the mask of the known ones. */
function registers_of_caller
    mov %rbx, 3*8(%rdi)
    mov %rbp, 6*8(%rdi)
    lea 8(%rsp), %rax
    mov %rax, 7*8(%rdi)
    mov %r12, 12*8(%rdi)
    mov %r13, 13*8(%rdi)
    mov %r14, 14*8(%rdi)
    mov %r15, 15*8(%rdi)
    mov (%rsp), %rax
    mov %rax, 16*8(%rdi)
    movq $(1 << 3 | 1 << 6 | 1 << 7 | 0xf << 12 | 1 << 16), 17*8(%rdi)
    ret
end registers_of_caller

function call_on_stack
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdx, %rsp
    mov %rdi, %rax
    mov %rsi, %rdi
    call *%rax
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
end call_on_stack
