/* Measures one x86-64 instruction, and finds the part of it that depends on where it lies. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum instruction_kind {
    INSTRUCTION_INVALID, /* unknown, or longer than the bytes that were given */
    INSTRUCTION_PLAIN,   /* it may still have an operand that is relative to the pc */
    INSTRUCTION_JUMP,    /* to a relative target, with or without a condition */
    INSTRUCTION_CALL,    /* to a relative target */
    INSTRUCTION_INDIRECT_CALL,
    INSTRUCTION_BREAKPOINT,
};

struct instruction {
    enum instruction_kind kind;
    uint8_t length;
    /* The field that holds a distance from the instruction's end: 1 or 4 bytes, or else 0. */
    uint8_t distance_at, distance_size;
    int32_t distance;
};

struct instruction instruction_decode(const uint8_t *code, size_t size);
