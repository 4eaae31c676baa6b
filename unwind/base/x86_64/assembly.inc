/* What every file of assembly starts with. */
#include <cet.h>

/* A hidden function, which may be called through a pointer. */
.macro function name
    .globl \name
    .hidden \name
    .type \name, @function
    .p2align 4
\name:
    .cfi_startproc
    _CET_ENDBR
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

    .section .note.GNU-stack, "", @progbits
    .text
