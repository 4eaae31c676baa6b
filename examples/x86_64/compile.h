/* The code generator of jit_stack.c. */
#pragma once

#include <stackshake/debuginfo.h>

#include <string.h>

/* Emits a method that calls `callee` on its second line, describes it, and returns its end. */
static inline unsigned char *compile(struct shake_debuginfo *info, unsigned char *code,
                                     const char *name, unsigned first_line, const void *callee)
{
    static const unsigned char body[] = {
        0x53,                               /*  0: push %rbx */
        0x48, 0xbb, 0, 0, 0, 0, 0, 0, 0, 0, /*  1: movabs $callee, %rbx */
        0xff, 0xd3,                         /* 11: call *%rbx */
        0x5b,                               /* 13: pop %rbx */
        0xc3,                               /* 14: ret */
    };
    memcpy(code, body, sizeof body);
    memcpy(code + 3, &callee, sizeof callee);

    shake_debuginfo_method(info, name, (uintptr_t)code, sizeof body);
    shake_debuginfo_line(info, 0, "Main.java", first_line);
    shake_debuginfo_line(info, 1, "Main.java", first_line + 1);
    shake_debuginfo_line(info, 13, "Main.java", first_line + 2);
    shake_cfi_cfa(info, 1, SHAKE_RSP, 16);
    shake_cfi_saved(info, 1, SHAKE_RBX, -16);
    shake_cfi_cfa(info, 14, SHAKE_RSP, 8);
    shake_cfi_restored(info, 14, SHAKE_RBX);
    return code + sizeof body;
}
