/* The two things that C cannot do: read the caller's registers, and change stacks. */
#include "assembly.inc"

/* Fills a struct registers: 33 values by DWARF number, then the mask of the known ones. */
function registers_of_caller
    stp x19, x20, [x0, 19*8]
    stp x21, x22, [x0, 21*8]
    stp x23, x24, [x0, 23*8]
    stp x25, x26, [x0, 25*8]
    stp x27, x28, [x0, 27*8]
    str x29, [x0, 29*8]
    mov x1, sp
    stp x1, x30, [x0, 31*8]
    mov x1, 0x7ff << 19
    orr x1, x1, 3 << 31
    str x1, [x0, 33*8]
    ret
end registers_of_caller

function call_on_stack
    push_record
    .cfi_def_cfa_register x29
    mov sp, x2
    mov x2, x0
    mov x0, x1
    blr x2
    mov sp, x29
    .cfi_def_cfa_register sp
    pop_record
    ret
end call_on_stack
