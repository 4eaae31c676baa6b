/* The macros of prologues.S. Its functions take a long and return one. */

/* `list` is movable or immovable: a section of the functions' names. */
.macro BEGIN name, list
    .ifnb \list
    .pushsection .rodata
.Lname_\name: .asciz "\name"
    .section \list, "aw"
    .balign 8
    .quad .Lname_\name
    .popsection
    .endif
    .globl \name
    .type \name, @function
    .balign 16
\name:
    .cfi_startproc
.endm

.macro END name
    .cfi_endproc
    .size \name, . - \name
.endm
