/* Functions with each kind of start that a detour moves or must refuse. */
#include "../prologues.inc"

    .data
addend: .quad 1000

    .text
BEGIN starts_with_frame, movable
    endbr64
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    push %rbx
    .cfi_adjust_cfa_offset 8
    lea 1(%rdi), %rax
    leave
    .cfi_def_cfa_offset 8
    .cfi_restore %rbp
    ret
END starts_with_frame

BEGIN starts_with_short_branches, movable
    test %edi, %edi
    js 1f
    jz 2f
    lea 5(%rdi), %rax
    ret
1:  mov $-7, %rax
    ret
2:  mov $9, %eax
    ret
END starts_with_short_branches

BEGIN starts_with_call, movable
    push %rax
    .cfi_adjust_cfa_offset 8
    call .Lglobal
    add %rax, %rax
    pop %rcx
    .cfi_adjust_cfa_offset -8
    ret
END starts_with_call

BEGIN starts_with_jump, movable
    {disp32} jmp .Lglobal
END starts_with_jump

/* Last, since the others call it. */
BEGIN starts_with_global, movable
.Lglobal:
    cmpq $1000, addend(%rip)
    sete %al
    movzbq %al, %rax
    add %rdi, %rax
    ret
END starts_with_global

BEGIN loops_into_its_start, immovable
    xor %eax, %eax
1:  inc %eax
    dec %edi
    jg 1b
    ret
END loops_into_its_start

BEGIN is_too_short, immovable
    mov %edi, %eax
    ret
END is_too_short

BEGIN starts_with_indirect_call, immovable
    push %rax
    call *%rdi
    pop %rcx
    nop
    ret
END starts_with_indirect_call

BEGIN starts_with_breakpoint, immovable
    int3
    mov $1, %eax
    ret
END starts_with_breakpoint

    .section .note.GNU-stack, "", @progbits
