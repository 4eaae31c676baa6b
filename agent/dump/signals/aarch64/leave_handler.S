/* Leaves a signal handler without sigreturn, for a context that stands at restart_syscall. A system
 * call keeps every register but x0, and that one takes no argument, so x0 serves for the jump. */
#include "assembly.inc"

#include <sys/syscall.h>

/* Offsets in a ucontext_t. */
#define SIGNAL_MASK 40
#define SAVED(index) (184 + 8 * (index))
#define SAVED_SP SAVED(31)
#define SAVED_PC SAVED(32)
#define SAVED_FLAGS SAVED(33)
#define VECTOR_RECORD 464
#define FLOAT_STATUS (VECTOR_RECORD + 8)
#define FLOAT_CONTROL (VECTOR_RECORD + 12)
#define VECTOR(index) (VECTOR_RECORD + 16 + 16 * (index))

#define SIG_SETMASK 2
#define MASK_BYTES 8

/* DW_OP_breg31 with a two-byte offset. */
#define AT_SP(offset) 0x8f, ((offset) & 0x7f) | 0x80, (offset) >> 7

    .globl leave_handler_unblocked, leave_handler_jump, leave_handler_end
    .hidden leave_handler_unblocked, leave_handler_jump, leave_handler_end

/* void leave_handler(const ucontext_t *context) */
function leave_handler
    .cfi_signal_frame
    .cfi_return_column 32
    .cfi_undefined 32
    ldr w1, [x0, FLOAT_STATUS]
    msr fpsr, x1
    ldr w1, [x0, FLOAT_CONTROL]
    msr fpcr, x1
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    ldr q\n, [x0, VECTOR(\n)]
    .endr
    .irp n, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
    ldr x\n, [x0, SAVED(\n)]
    .endr

    /* From here on sp is the context. Another signal's frame lies below it, and its handler, or an
     * unwinder, can find it there. */
    mov sp, x0
    .cfi_escape 0x0f, 4, AT_SP(SAVED_SP), 0x06 /* DW_CFA_def_cfa_expression, DW_OP_deref */
    .cfi_escape 0x10, 32, 3, AT_SP(SAVED_PC)   /* DW_CFA_expression */
    mov x8, SYS_rt_sigprocmask
    mov x0, SIG_SETMASK
    add x1, sp, SIGNAL_MASK
    mov x2, 0
    mov x3, MASK_BYTES
    svc 0
leave_handler_unblocked:
    ldr x0, [sp, SAVED_FLAGS]
    msr nzcv, x0
    .irp n, 1, 2, 3, 4, 5
    ldr x\n, [sp, SAVED(\n)]
    .endr
    ldr x0, [sp, SAVED_PC]
    /* Only a register can be moved to sp, and x8 is the one whose value is known. */
    ldr x8, [sp, SAVED_SP]
    mov sp, x8
    .cfi_def_cfa sp, 0
    .cfi_register 32, x0
leave_handler_jump:
    mov x8, SYS_restart_syscall
    ret x0 /* unlike a jump, it needs no landing pad */
leave_handler_end:
end leave_handler

/* bool shadow_stack_is_on(void). chkfeat clears the bit if so, and does nothing where there is none. */
function shadow_stack_is_on
    mov x16, 1
    hint 40
    eor w0, w16, 1
    ret
end shadow_stack_is_on
