/* The table of Dalvik opcodes, and the lengths of instructions. */
#include "dex_opcodes.h"

#define OP(units, layout, effect, flags)                                                           \
    {                                                                                              \
        units, OPERANDS_##layout, EFFECT_##effect, flags                                           \
    }

enum {
    THROWS = OPCODE_THROWS,
    JUMPS = OPCODE_BRANCHES | OPCODE_STOPS,
    FLOAT_B = OPCODE_READS_FLOAT_B,
    FLOAT_AB = OPCODE_READS_FLOAT_A | OPCODE_READS_FLOAT_B,
    FLOAT_BC = OPCODE_READS_FLOAT_B | OPCODE_READS_FLOAT_C,
};

/* The flags are Dalvik's, for which fill-array-data does not throw. */
const struct dex_opcode dex_opcodes[256] = {
    [0x00] = OP(1, NONE, NONE, 0),                          /* nop */
    [0x01] = OP(1, A_B, MOVE, 0),                           /* move */
    [0x02] = OP(2, AA_BBBB, MOVE, 0),                       /* move/from16 */
    [0x03] = OP(3, AAAA_BBBB, MOVE, 0),                     /* move/16 */
    [0x04] = OP(1, A_B, WIDE, 0),                           /* move-wide */
    [0x05] = OP(2, AA_BBBB, WIDE, 0),                       /* move-wide/from16 */
    [0x06] = OP(3, AAAA_BBBB, WIDE, 0),                     /* move-wide/16 */
    [0x07] = OP(1, A_B, MOVE, 0),                           /* move-object */
    [0x08] = OP(2, AA_BBBB, MOVE, 0),                       /* move-object/from16 */
    [0x09] = OP(3, AAAA_BBBB, MOVE, 0),                     /* move-object/16 */
    [0x0a] = OP(1, AA, PRIMITIVE, 0),                       /* move-result */
    [0x0b] = OP(1, AA, WIDE, 0),                            /* move-result-wide */
    [0x0c] = OP(1, AA, RESULT, 0),                          /* move-result-object */
    [0x0d] = OP(1, AA, REFERENCE, 0),                       /* move-exception */
    [0x0e ... 0x11] = OP(1, NONE, NONE, OPCODE_STOPS),      /* returns */
    [0x12] = OP(1, A_B, CONSTANT, 0),                       /* const/4 */
    [0x13] = OP(2, AA, CONSTANT, 0),                        /* const/16 */
    [0x14] = OP(3, AA, CONSTANT, 0),                        /* const */
    [0x15] = OP(2, AA, CONSTANT, 0),                        /* const/high16 */
    [0x16] = OP(2, AA, WIDE, 0),                            /* const-wide/16 */
    [0x17] = OP(3, AA, WIDE, 0),                            /* const-wide/32 */
    [0x18] = OP(5, AA, WIDE, 0),                            /* const-wide */
    [0x19] = OP(2, AA, WIDE, 0),                            /* const-wide/high16 */
    [0x1a] = OP(2, AA, REFERENCE, THROWS),                  /* const-string */
    [0x1b] = OP(3, AA, REFERENCE, THROWS),                  /* const-string/jumbo */
    [0x1c] = OP(2, AA, REFERENCE, THROWS),                  /* const-class */
    [0x1d ... 0x1e] = OP(1, AA, NONE, THROWS),              /* monitors */
    [0x1f] = OP(2, AA, NAMED_TYPE, THROWS),                 /* check-cast */
    [0x20] = OP(2, A_B, PRIMITIVE, THROWS),                 /* instance-of */
    [0x21] = OP(1, A_B, PRIMITIVE, THROWS),                 /* array-length */
    [0x22] = OP(2, AA, NEW_INSTANCE, THROWS),               /* new-instance */
    [0x23] = OP(2, A_B, NAMED_TYPE, THROWS),                /* new-array */
    [0x24 ... 0x25] = OP(3, NONE, FILLED_ARRAY, THROWS),    /* filled-new-array */
    [0x26] = OP(3, AA, NONE, 0),                            /* fill-array-data */
    [0x27] = OP(1, AA, NONE, THROWS | OPCODE_STOPS),        /* throw */
    [0x28] = OP(1, NONE, NONE, JUMPS),                      /* goto */
    [0x29] = OP(2, NONE, NONE, JUMPS),                      /* goto/16 */
    [0x2a] = OP(3, NONE, NONE, JUMPS),                      /* goto/32 */
    [0x2b ... 0x2c] = OP(3, AA, NONE, OPCODE_SWITCHES),     /* switches */
    [0x2d ... 0x2e] = OP(2, AA_BB_CC, PRIMITIVE, FLOAT_BC), /* compare floats */
    [0x2f ... 0x31] = OP(2, AA_BB_CC, PRIMITIVE, 0),        /* compare doubles, longs */
    [0x32 ... 0x37] = OP(2, A_B, NONE, OPCODE_BRANCHES),    /* if-eq to if-le */
    [0x38 ... 0x3d] = OP(2, AA, NONE, OPCODE_BRANCHES),     /* if-eqz to if-lez */
    [0x44] = OP(2, AA_BB_CC, PRIMITIVE, THROWS),            /* aget */
    [0x45] = OP(2, AA_BB_CC, WIDE, THROWS),                 /* aget-wide */
    [0x46] = OP(2, AA_BB_CC, LOAD_ELEMENT, THROWS),         /* aget-object */
    [0x47 ... 0x4a] = OP(2, AA_BB_CC, PRIMITIVE, THROWS),   /* the narrow agets */
    [0x4b] = OP(2, AA_BB_CC, STORE_ELEMENT, THROWS),        /* aput */
    [0x4c ... 0x51] = OP(2, AA_BB_CC, NONE, THROWS),        /* the other aputs */
    [0x52] = OP(2, A_B, PRIMITIVE, THROWS),                 /* iget */
    [0x53] = OP(2, A_B, WIDE, THROWS),                      /* iget-wide */
    [0x54] = OP(2, A_B, LOAD_FIELD, THROWS),                /* iget-object */
    [0x55 ... 0x58] = OP(2, A_B, PRIMITIVE, THROWS),        /* the narrow igets */
    [0x59] = OP(2, A_B, STORE_FIELD, THROWS),               /* iput */
    [0x5a ... 0x5f] = OP(2, A_B, NONE, THROWS),             /* the other iputs */
    [0x60] = OP(2, AA, PRIMITIVE, THROWS),                  /* sget */
    [0x61] = OP(2, AA, WIDE, THROWS),                       /* sget-wide */
    [0x62] = OP(2, AA, LOAD_FIELD, THROWS),                 /* sget-object */
    [0x63 ... 0x66] = OP(2, AA, PRIMITIVE, THROWS),         /* the narrow sgets */
    [0x67] = OP(2, AA, STORE_FIELD, THROWS),                /* sput */
    [0x68 ... 0x6d] = OP(2, AA, NONE, THROWS),              /* the other sputs */
    [0x6e ... 0x70] = OP(3, LIST, INVOKE, THROWS),          /* virtual, super, direct */
    [0x71] = OP(3, LIST, INVOKE_STATIC, THROWS),            /* static */
    [0x72] = OP(3, LIST, INVOKE, THROWS),                   /* interface */
    [0x74 ... 0x76] = OP(3, RANGE, INVOKE, THROWS),         /* virtual, super, direct */
    [0x77] = OP(3, RANGE, INVOKE_STATIC, THROWS),           /* static */
    [0x78] = OP(3, RANGE, INVOKE, THROWS),                  /* interface */
    [0x7b ... 0x7c] = OP(1, A_B, PRIMITIVE, 0),             /* neg-int, not-int */
    [0x7d ... 0x7e] = OP(1, A_B, WIDE, 0),                  /* neg-long, not-long */
    [0x7f] = OP(1, A_B, PRIMITIVE, FLOAT_B),                /* neg-float */
    [0x80 ... 0x81] = OP(1, A_B, WIDE, 0),                  /* neg-double, int-to-long */
    [0x82] = OP(1, A_B, PRIMITIVE, 0),                      /* int-to-float */
    [0x83] = OP(1, A_B, WIDE, 0),                           /* int-to-double */
    [0x84 ... 0x85] = OP(1, A_B, PRIMITIVE, 0),             /* long-to-int, long-to-float */
    [0x86] = OP(1, A_B, WIDE, 0),                           /* long-to-double */
    [0x87] = OP(1, A_B, PRIMITIVE, FLOAT_B),                /* float-to-int */
    [0x88 ... 0x89] = OP(1, A_B, WIDE, FLOAT_B),            /* float-to-long, -double */
    [0x8a] = OP(1, A_B, PRIMITIVE, 0),                      /* double-to-int */
    [0x8b] = OP(1, A_B, WIDE, 0),                           /* double-to-long */
    [0x8c ... 0x8f] = OP(1, A_B, PRIMITIVE, 0),             /* double-to-float, narrowing */
    [0x90 ... 0x92] = OP(2, AA_BB_CC, PRIMITIVE, 0),        /* int add, sub, mul */
    [0x93 ... 0x94] = OP(2, AA_BB_CC, PRIMITIVE, THROWS),   /* int div, rem */
    [0x95 ... 0x9a] = OP(2, AA_BB_CC, PRIMITIVE, 0),        /* int logic and shifts */
    [0x9b ... 0x9d] = OP(2, AA_BB_CC, WIDE, 0),             /* long add, sub, mul */
    [0x9e ... 0x9f] = OP(2, AA_BB_CC, WIDE, THROWS),        /* long div, rem */
    [0xa0 ... 0xa5] = OP(2, AA_BB_CC, WIDE, 0),             /* long logic and shifts */
    [0xa6 ... 0xaa] = OP(2, AA_BB_CC, PRIMITIVE, FLOAT_BC), /* float arithmetic */
    [0xab ... 0xaf] = OP(2, AA_BB_CC, WIDE, 0),             /* double arithmetic */
    [0xb0 ... 0xb2] = OP(1, A_B, PRIMITIVE, 0),             /* int add, sub, mul/2addr */
    [0xb3 ... 0xb4] = OP(1, A_B, PRIMITIVE, THROWS),        /* int div, rem/2addr */
    [0xb5 ... 0xba] = OP(1, A_B, PRIMITIVE, 0),             /* int logic and shifts/2addr */
    [0xbb ... 0xbd] = OP(1, A_B, WIDE, 0),                  /* long add, sub, mul/2addr */
    [0xbe ... 0xbf] = OP(1, A_B, WIDE, THROWS),             /* long div, rem/2addr */
    [0xc0 ... 0xc5] = OP(1, A_B, WIDE, 0),                  /* long logic and shifts/2addr */
    [0xc6 ... 0xca] = OP(1, A_B, PRIMITIVE, FLOAT_AB),      /* float arithmetic/2addr */
    [0xcb ... 0xcf] = OP(1, A_B, WIDE, 0),                  /* double arithmetic/2addr */
    [0xd0 ... 0xd2] = OP(2, A_B, PRIMITIVE, 0),             /* add, rsub, mul/lit16 */
    [0xd3 ... 0xd4] = OP(2, A_B, PRIMITIVE, THROWS),        /* div, rem/lit16 */
    [0xd5 ... 0xd7] = OP(2, A_B, PRIMITIVE, 0),             /* logic/lit16 */
    [0xd8 ... 0xda] = OP(2, AA_BB_CC, PRIMITIVE, 0),        /* add, rsub, mul/lit8 */
    [0xdb ... 0xdc] = OP(2, AA_BB_CC, PRIMITIVE, THROWS),   /* div, rem/lit8 */
    [0xdd ... 0xe2] = OP(2, AA_BB_CC, PRIMITIVE, 0),        /* logic and shifts/lit8 */
    [0xfa ... 0xfb] = OP(4, NONE, INVOKE_DYNAMIC, THROWS),  /* invoke-polymorphic */
    [0xfc ... 0xfd] = OP(3, NONE, INVOKE_DYNAMIC, THROWS),  /* invoke-custom */
    [0xfe ... 0xff] = OP(2, AA, REFERENCE, THROWS),         /* const-method-handle, -type */
};

/* In an .odex file, the opcodes from here on are Dalvik's quickened ones. */
enum {
    FIRST_QUICKENED = 0xe3
};

static const uint8_t quickened_units[256] = {
    [0xe3 ... 0xeb] = 2, /* volatile fields */
    [0xed] = 2,          /* throw-verification-error */
    [0xee ... 0xf0] = 3, /* execute-inline, invoke-object-init */
    [0xf1] = 1,          /* return-void-barrier */
    [0xf2 ... 0xf7] = 2, /* fields by offset */
    [0xf8 ... 0xfb] = 3, /* methods by table index */
    [0xfc ... 0xfe] = 2, /* volatile reference fields */
};

static uint64_t claimed_units(const struct shake_dex *dex, const uint16_t *code, uint32_t left)
{
    uint8_t opcode = (uint8_t)code[0];
    switch (code[0]) {
    case PAYLOAD_PACKED_SWITCH:
        return left < 2 ? UINT64_MAX : 4 + 2 * (uint64_t)code[1];
    case PAYLOAD_SPARSE_SWITCH:
        return left < 2 ? UINT64_MAX : 2 + 4 * (uint64_t)code[1];
    case PAYLOAD_ARRAY_DATA:
        return left < 4 ? UINT64_MAX : 4 + ((uint64_t)code[1] * dex_load_pair(code + 2) + 1) / 2;
    default:
        return dex->is_odex && opcode >= FIRST_QUICKENED ? quickened_units[opcode]
                                                         : dex_opcodes[opcode].units;
    }
}

uint32_t dex_instruction_units(const struct shake_dex *dex, const struct shake_dex_method *method,
                               uint32_t pc, struct shake_format_error *error)
{
    uint32_t left = method->code_units - pc;
    uint64_t units = claimed_units(dex, method->code + pc, left);
    if (units > 0 && units <= left)
        return (uint32_t)units;
    dex_refuse_at(dex, error, method->code + pc,
                  units ? "an instruction runs past the end of its method" : "unknown opcode");
    return 0;
}
