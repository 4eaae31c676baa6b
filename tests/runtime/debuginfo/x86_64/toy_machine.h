/* What the tests of generated code know of the processor. */
#pragma once

#include <stackshake/debuginfo.h>

#include <string.h>

enum {
    TOY_SP = SHAKE_RSP,
    TOY_FP = SHAKE_RBP,
    TOY_PRESERVED = SHAKE_RBX,
    TOY_LAST_PRESERVED = SHAKE_R15,
    TOY_LAST_REGISTER = SHAKE_R15,
    TOY_CALL_PUSHES = 8,
    TOY_INSTRUCTION_UNIT = 1,
    TOY_PROLOGUE_BYTES = 4,
    TOY_CALL_BYTES = 2,
};

/* Writes a method that calls its argument at `call_offset`, and returns its size. */
static inline size_t toy_emit(unsigned char *code, unsigned char frame, size_t call_offset)
{
    const unsigned char prologue[] = {0x48, 0x83, 0xec, frame}; /* sub $frame, %rsp */
    const unsigned char rest[] = {0xff, 0xd7,                   /* call *%rdi */
                                  0x48, 0x83, 0xc4, frame,      /* add $frame, %rsp */
                                  0xc3};                        /* ret */
    memset(code, 0x90, call_offset);                            /* nop */
    memcpy(code, prologue, sizeof prologue);
    memcpy(code + call_offset, rest, sizeof rest);
    return call_offset + sizeof rest;
}

static inline void toy_describe_prologue(struct shake_debuginfo *info, uint32_t frame)
{
    shake_cfi_cfa(info, TOY_PROLOGUE_BYTES, SHAKE_RSP, 8 + frame);
}

static inline void toy_describe_epilogue(struct shake_debuginfo *info, size_t size)
{
    shake_cfi_cfa(info, size - 1, SHAKE_RSP, 8);
}
