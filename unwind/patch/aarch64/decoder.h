/* Tells what kind an A64 instruction is, and finds the part of it that depends on where it lies. */
#pragma once

#include <stdint.h>

enum instruction_kind {
    INSTRUCTION_PLAIN,  /* it does the same at any address */
    INSTRUCTION_JUMP,   /* b */
    INSTRUCTION_BRANCH, /* with a condition */
    INSTRUCTION_CALL,   /* bl */
    INSTRUCTION_INDIRECT_CALL,
    INSTRUCTION_ADDRESS, /* adr and adrp */
    INSTRUCTION_LITERAL, /* a load or a prefetch from a relative address */
    INSTRUCTION_FIXED,   /* a breakpoint, or another that may not leave its place */
};

struct instruction {
    enum instruction_kind kind;
    uintptr_t target; /* the address that it names, or 0 */
};

/* `word` is the instruction that lies at `address`. */
struct instruction instruction_decode(uint32_t word, uintptr_t address);

/* The same instruction for another address and target, or 0 if that is out of its reach. */
uint32_t instruction_aim(uint32_t word, uintptr_t address, uintptr_t target);
