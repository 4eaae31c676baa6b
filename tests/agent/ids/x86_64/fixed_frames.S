/* Functions whose return addresses are the same with every toolchain: their section is linked at a
 * fixed address. Each takes a list of steps, and calls its first with the rest. */
.macro FUNCTION name
    .globl \name
    .type \name, @function
    .balign 32
\name:
.endm

.macro RELAY name, is_outermost=0
FUNCTION \name
    .cfi_startproc
    .if \is_outermost
    .cfi_undefined %rip
    .endif
    push %rax
    .cfi_adjust_cfa_offset 8
    add $8, %rdi
    call *-8(%rdi)
    pop %rcx
    .cfi_adjust_cfa_offset -8
    ret
    .cfi_endproc
    .size \name, . - \name
.endm

    .section .fixed, "ax"
RELAY fixed_root, 1
RELAY fixed_first
RELAY fixed_second

/* Its two steps are an allocator and a size. */
FUNCTION fixed_leaf
    .cfi_startproc
    push %rax
    .cfi_adjust_cfa_offset 8
    mov (%rdi), %rax
    mov 8(%rdi), %rdi
    call *%rax
    pop %rcx
    .cfi_adjust_cfa_offset -8
    ret
    .cfi_endproc
    .size fixed_leaf, . - fixed_leaf

/* A relay with a frame pointer, to be copied into anonymous memory. */
    .section .rodata
    .globl generated_relay, generated_relay_end
generated_relay:
    push %rbp
    mov %rsp, %rbp
    add $8, %rdi
    call *-8(%rdi)
    pop %rbp
    ret
generated_relay_end:

    .section .note.GNU-stack, "", @progbits
