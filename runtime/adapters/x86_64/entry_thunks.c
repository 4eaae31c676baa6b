/* Each thunk loads the address of its target into r11, which carries no argument. The common part
 * pushes the address of the function's second byte as if that had called it, which makes a frame
 * record that any unwinder follows to the function and on to its caller. */
#include "runtime/adapters/entry_thunks.h"

#define TEXT(number) #number
#define TEXT_OF(macro) TEXT(macro)

__attribute__((used)) struct entry_target entry_thunk_targets[ENTRY_THUNK_COUNT];

/* clang-format off */
__asm__(".pushsection .text\n"
        ".globl entry_thunks\n"
        ".hidden entry_thunks\n"
        ".type entry_thunks, @function\n"
        ".balign " TEXT_OF(ENTRY_THUNK_BYTES) "\n"
        "entry_thunks:\n"
        ".cfi_startproc\n"
        ".set .Ltarget, 0\n"
        ".rept " TEXT_OF(ENTRY_THUNK_COUNT) "\n"
        "    lea entry_thunk_targets + .Ltarget(%rip), %r11\n"
        "    jmp .Lcommon\n"
        "    .balign " TEXT_OF(ENTRY_THUNK_BYTES) "\n"
        "    .set .Ltarget, .Ltarget + 16\n"
        ".endr\n"
        ".Lcommon:\n"
        "    mov (%r11), %r10\n"
        "    inc %r10\n"
        "    push %r10\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    .irp saved, rdi, rsi, rdx, rcx, r8, r9, rax\n"
        "    push %\\saved\n"
        "    .endr\n"
        "    sub $128, %rsp\n"
        "    .irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "    movups %xmm\\n, 16 * \\n(%rsp)\n"
        "    .endr\n"
        "    mov %rbp, %rdi\n"
        "    call *8(%r11)\n"
        "    .irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "    movups 16 * \\n(%rsp), %xmm\\n\n"
        "    .endr\n"
        "    add $128, %rsp\n"
        "    .irp saved, rax, r9, r8, rcx, rdx, rsi, rdi\n"
        "    pop %\\saved\n"
        "    .endr\n"
        "    pop %rbp\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    .cfi_restore %rbp\n"
        "    pop %r10\n"
        "    dec %r10\n"
        "    jmp *%r10\n"
        ".cfi_endproc\n"
        ".size entry_thunks, . - entry_thunks\n"
        ".popsection");
/* clang-format on */

uintptr_t entry_point_caller(const struct call_site *site)
{
    return *(const uintptr_t *)call_site_sp(site);
}
