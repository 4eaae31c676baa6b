/* What the tests of generated code know of the processor. */
#pragma once

#include <stackshake/debuginfo.h>

#include <string.h>

enum {
    TOY_SP = SHAKE_SP,
    TOY_FP = SHAKE_X29,
    TOY_PRESERVED = SHAKE_X19,
    TOY_LAST_PRESERVED = SHAKE_D8 + 7,
    TOY_LAST_REGISTER = SHAKE_SP,
    TOY_CALL_PUSHES = 0,
    TOY_INSTRUCTION_UNIT = 4,
    TOY_PROLOGUE_BYTES = 4,
    TOY_CALL_BYTES = 4,
};

/* Writes a method that calls its argument at `call_offset`, and returns its size. */
static inline size_t toy_emit(unsigned char *code, unsigned char frame, size_t call_offset)
{
    const uint32_t prologue = 0xf8000ffe | (-frame & 0x1ff) << 12; /* str x30, [sp, #-frame]! */
    const uint32_t nop = 0xd503201f;
    const uint32_t rest[] = {0xd63f0000,               /* blr x0 */
                             0xf84007fe | frame << 12, /* ldr x30, [sp], #frame */
                             0xd65f03c0};              /* ret */
    for (size_t at = 0; at < call_offset; at += sizeof nop)
        memcpy(code + at, at ? &nop : &prologue, sizeof nop);
    memcpy(code + call_offset, rest, sizeof rest);
    return call_offset + sizeof rest;
}

static inline void toy_describe_prologue(struct shake_debuginfo *info, uint32_t frame)
{
    shake_cfi_cfa(info, TOY_PROLOGUE_BYTES, SHAKE_SP, frame);
    shake_cfi_saved(info, TOY_PROLOGUE_BYTES, SHAKE_X30, -(int32_t)frame);
}

static inline void toy_describe_epilogue(struct shake_debuginfo *info, size_t size)
{
    shake_cfi_cfa(info, size - 4, SHAKE_SP, 0);
    shake_cfi_restored(info, size - 4, SHAKE_X30);
}
