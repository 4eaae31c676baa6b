/* The code generator of jit_stack.c. */
#pragma once

#include <stackshake/debuginfo.h>

#include <string.h>

/* Emits a method that calls `callee` on its second line, describes it, and returns its end. */
static inline unsigned char *compile(struct shake_debuginfo *info, unsigned char *code,
                                     const char *name, unsigned first_line, const void *callee)
{
    static const uint32_t body[] = {
        0xa9bf7bf3,    /*  0: stp x19, x30, [sp, #-16]! */
        0x580000b3,    /*  4: ldr x19, callee */
        0xd63f0260,    /*  8: blr x19 */
        0xa8c17bf3,    /* 12: ldp x19, x30, [sp], #16 */
        0xd65f03c0,    /* 16: ret */
        0,             /* 20: padding */
        0,          0, /* 24: callee */
    };
    memcpy(code, body, sizeof body);
    memcpy(code + 24, &callee, sizeof callee);

    shake_debuginfo_method(info, name, (uintptr_t)code, sizeof body);
    shake_debuginfo_line(info, 0, "Main.java", first_line);
    shake_debuginfo_line(info, 4, "Main.java", first_line + 1);
    shake_debuginfo_line(info, 12, "Main.java", first_line + 2);
    shake_cfi_cfa(info, 4, SHAKE_SP, 16);
    shake_cfi_saved(info, 4, SHAKE_X19, -16);
    shake_cfi_saved(info, 4, SHAKE_X30, -8);
    shake_cfi_cfa(info, 16, SHAKE_SP, 0);
    shake_cfi_restored(info, 16, SHAKE_X19);
    shake_cfi_restored(info, 16, SHAKE_X30);
    return code + sizeof body;
}
