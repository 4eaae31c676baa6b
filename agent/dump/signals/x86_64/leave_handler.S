/* Leaves a signal handler without sigreturn, for a context that stands at a system call. Such a
 * call overwrites r11 and leaves the flags to chance, so they are not restored. */
#include <sys/syscall.h>

/* Offsets in a ucontext_t. */
#define SAVED(index) (40 + 8 * (index))
#define R8 SAVED(0)
#define R9 SAVED(1)
#define R10 SAVED(2)
#define R12 SAVED(4)
#define R13 SAVED(5)
#define R14 SAVED(6)
#define R15 SAVED(7)
#define RDI SAVED(8)
#define RSI SAVED(9)
#define RBP SAVED(10)
#define RBX SAVED(11)
#define RDX SAVED(12)
#define RAX SAVED(13)
#define RCX SAVED(14)
#define RSP SAVED(15)
#define RIP SAVED(16)
#define EXTENDED_STATE 224
#define SIGNAL_MASK 296

#define SIG_SETMASK 2
#define MASK_BYTES 8

/* DW_OP_breg7 with a two-byte offset. */
#define AT_RSP(offset) 0x77, ((offset) & 0x7f) | 0x80, (offset) >> 7

    .text
    .globl leave_handler, leave_handler_unblocked, leave_handler_jump, shadow_stack_is_on
    .hidden leave_handler, leave_handler_unblocked, leave_handler_jump, shadow_stack_is_on

/* void leave_handler(const ucontext_t *context, uint64_t saved_features) */
    .type leave_handler, @function
leave_handler:
    .cfi_startproc
    .cfi_signal_frame
    mov %esi, %eax
    shr $32, %rsi
    mov %esi, %edx
    mov EXTENDED_STATE(%rdi), %rcx
    xrstor64 (%rcx)
    mov R12(%rdi), %r12
    mov R13(%rdi), %r13
    mov R14(%rdi), %r14
    mov R15(%rdi), %r15
    mov RBP(%rdi), %rbp
    mov RBX(%rdi), %rbx

    /* From here on rsp is the context. Another signal's frame lies below it, and its handler, or an
     * unwinder, can find it there. */
    mov %rdi, %rsp
    .cfi_escape 0x0f, 4, AT_RSP(RSP), 0x06 /* DW_CFA_def_cfa_expression, DW_OP_deref */
    .cfi_escape 0x10, 16, 3, AT_RSP(RIP)   /* DW_CFA_expression */
    mov $SYS_rt_sigprocmask, %eax
    mov $SIG_SETMASK, %edi
    lea SIGNAL_MASK(%rsp), %rsi
    xor %edx, %edx
    mov $MASK_BYTES, %r10d
    syscall
leave_handler_unblocked:
    mov R8(%rsp), %r8
    mov R9(%rsp), %r9
    mov R10(%rsp), %r10
    mov RDI(%rsp), %rdi
    mov RSI(%rsp), %rsi
    mov RDX(%rsp), %rdx
    mov RAX(%rsp), %rax
    mov RCX(%rsp), %rcx
    mov RIP(%rsp), %r11
    mov RSP(%rsp), %rsp
    .cfi_def_cfa %rsp, 0
    .cfi_register %rip, %r11
leave_handler_jump:
    notrack jmp *%r11
    .cfi_endproc
    .size leave_handler, . - leave_handler

/* bool shadow_stack_is_on(void). Without one, rdssp does nothing. */
    .type shadow_stack_is_on, @function
shadow_stack_is_on:
    .cfi_startproc
    xor %eax, %eax
    rdsspq %rax
    test %rax, %rax
    setnz %al
    ret
    .cfi_endproc
    .size shadow_stack_is_on, . - shadow_stack_is_on

    .section .note.GNU-stack, "", @progbits
