/* What the scenes need of the processor. */
#pragma once

#include <sys/syscall.h>

#define BREAKPOINT "brk 0"
#define SYS_behind_pause SYS_ppoll

/* Makes a frame record, and calls its argument. */
#define CODE_OF_A_CALL_WITH_FRAME "\xfd\x7b\xbf\xa9\xfd\x03\x00\x91\x00\x00\x3f\xd6"

/* Calls function(argument) from a frame that cannot be left by what /proc shows. Every callee saves
 * the frame pointer, so it counts from the register that is the last to be used. */
void *call_behind_register(void *(*function)(void *), void *argument);
__asm__(".pushsection .text; .balign 4; .type call_behind_register, %function;"
        "call_behind_register: .cfi_startproc;"
        "stp x28, x30, [sp, -16]!; mov x28, sp;"
        ".cfi_def_cfa x28, 16; .cfi_offset x28, -16; .cfi_offset x30, -8;"
        "mov x2, x0; mov x0, x1; blr x2;"
        "ldp x28, x30, [sp], 16; .cfi_def_cfa sp, 0; .cfi_restore x28; .cfi_restore x30;"
        "ret; .cfi_endproc; .size call_behind_register, . - call_behind_register; .popsection");
