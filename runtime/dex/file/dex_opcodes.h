/* What each Dalvik instruction does, as far as positions and register maps depend on it. */
#pragma once

#include "dex_file.h"

/* Where the registers A, B and C are. Whatever follows them is a literal, an index or an offset. */
enum operand_layout {
    OPERANDS_NONE,
    OPERANDS_A_B,       /* four bits each */
    OPERANDS_AA,        /* eight bits */
    OPERANDS_AA_BB_CC,  /* C is a literal in the lit8 forms */
    OPERANDS_AA_BBBB,   /* the from16 moves */
    OPERANDS_AAAA_BBBB, /* the 16 moves */
    OPERANDS_LIST,      /* up to five arguments */
    OPERANDS_RANGE,     /* up to 255 consecutive arguments */
};

enum opcode_flags {
    OPCODE_THROWS = 1 << 0,
    OPCODE_BRANCHES = 1 << 1,
    OPCODE_SWITCHES = 1 << 2,
    OPCODE_STOPS = 1 << 3, /* never goes on to the next instruction */
    OPCODE_GC_POINT = OPCODE_THROWS | OPCODE_BRANCHES | OPCODE_SWITCHES | OPCODE_STOPS,
    OPCODE_READS_FLOAT_A = 1 << 4,
    OPCODE_READS_FLOAT_B = 1 << 5,
    OPCODE_READS_FLOAT_C = 1 << 6,
};

/* What happens to register A. */
enum opcode_effect {
    EFFECT_NONE,
    EFFECT_PRIMITIVE,
    EFFECT_WIDE, /* A and the next */
    EFFECT_REFERENCE,
    EFFECT_CONSTANT,
    EFFECT_MOVE,
    EFFECT_RESULT,
    EFFECT_NAMED_TYPE, /* a reference of the type that the index names */
    EFFECT_NEW_INSTANCE,
    EFFECT_FILLED_ARRAY,
    EFFECT_LOAD_ELEMENT,
    EFFECT_STORE_ELEMENT, /* of 32 bits, which may be a float */
    EFFECT_LOAD_FIELD,
    EFFECT_STORE_FIELD, /* likewise */
    EFFECT_INVOKE,
    EFFECT_INVOKE_STATIC,
    EFFECT_INVOKE_DYNAMIC,
};

struct dex_opcode {
    uint8_t units;  /* 0 if the opcode is unused */
    uint8_t layout; /* enum operand_layout */
    uint8_t effect; /* enum opcode_effect */
    uint8_t flags;  /* enum opcode_flags */
};

extern const struct dex_opcode dex_opcodes[256];

/* Tables of data among the instructions start with one of these units. */
enum {
    PAYLOAD_PACKED_SWITCH = 0x100,
    PAYLOAD_SPARSE_SWITCH = 0x200,
    PAYLOAD_ARRAY_DATA = 0x300,
};

/* The code units of the instruction or payload at `pc`, or 0 if it is unknown or does not end
 * inside the method. */
uint32_t dex_instruction_units(const struct shake_dex *dex, const struct shake_dex_method *method,
                               uint32_t pc, struct shake_format_error *error);

/* A 32-bit operand. */
static inline uint32_t dex_load_pair(const uint16_t *units)
{
    return units[0] | (uint32_t)units[1] << 16;
}
