/* The layout of x86-64 instructions, after the opcode maps in appendix A of Intel's manual. */
#include "decoder.h"

#include "unwind/base/cursor.h"

enum {
    LONGEST_INSTRUCTION = 15
};

/* What follows each opcode, in rows of 16:
 *   .  nothing       m  ModRM             b  a byte       w  two bytes     e  three bytes
 *   z  two or four bytes, by the operand size             v  two, four or eight
 *   B  ModRM and b   Z  ModRM and z       o  an address   j  a short jump  J  a long one
 *   t  ModRM, and b for a `test`          T  the same with z
 *   p  it is a prefix                     r  it is a REX prefix            x  it is invalid
 *   +  it leads to another map */
static const char first_map[] = "mmmmbzxxmmmmbzx+"
                                "mmmmbzxxmmmmbzxx"
                                "mmmmbzpxmmmmbzpx"
                                "mmmmbzpxmmmmbzpx"
                                "rrrrrrrrrrrrrrrr"
                                "................"
                                "xx+mppppzZbB...."
                                "jjjjjjjjjjjjjjjj"
                                "BZxBmmmmmmmmmmmm"
                                "..........x....."
                                "oooo....bz......"
                                "bbbbbbbbvvvvvvvv"
                                "BBw.++BZe.w..bx."
                                "mmmmxxx.mmmmmmmm"
                                "jjjjbbbbJJxj...."
                                "p.pp..tT......mm";

/* The opcodes after 0F. */
static const char second_map[] = "mmmmx.....x.xm.x"
                                 "mmmmmmmmmmmmmmmm"
                                 "xxxxxxxxmmmmmmmm"
                                 "......x.+x+xxxxx"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "BBBBmmm.mmxxmmmm"
                                 "JJJJJJJJJJJJJJJJ"
                                 "mmmmmmmmmmmmmmmm"
                                 "...mBmxx...mBmmm"
                                 "mmmmmmmmmmBmmmmm"
                                 "mmBmBBBm........"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm";

struct decoder {
    struct cursor bytes;
    const uint8_t *start;
    bool has_short_operand, has_wide_operand, has_short_address;
    struct instruction result;
};

static uint8_t next_byte(struct decoder *decoder)
{
    return (uint8_t)cursor_unsigned(&decoder->bytes, 1);
}

static uint8_t skip_prefixes(struct decoder *decoder)
{
    uint8_t byte = next_byte(decoder);
    for (; first_map[byte] == 'p' || first_map[byte] == 'r'; byte = next_byte(decoder)) {
        decoder->has_short_operand |= byte == 0x66;
        decoder->has_short_address |= byte == 0x67;
        decoder->has_wide_operand = (byte & 0xf8) == 0x48;
    }
    return byte;
}

/* Reads on from 0F, or from the first byte of a VEX or EVEX prefix, which names its map. */
static char form_in_other_map(struct decoder *decoder, uint8_t escape)
{
    unsigned map = 1;
    if (escape == 0xc5) {
        next_byte(decoder);
    } else if (escape != 0x0f) {
        map = next_byte(decoder) & (escape == 0xc4 ? 0x1f : 0x07);
        cursor_take(&decoder->bytes, escape == 0xc4 ? 1 : 2);
    }
    uint8_t opcode = next_byte(decoder);
    if (map != 1)
        return (char)(map == 3 ? 'B' : map == 2 || map == 5 || map == 6 ? 'm' : 'x');
    if (escape == 0x62 && (opcode == 0x7a || opcode == 0x7b))
        return 'm';
    if (second_map[opcode] != '+')
        return second_map[opcode];
    next_byte(decoder);
    return opcode == 0x38 ? 'm' : 'B';
}

static void read_distance(struct decoder *decoder, uint8_t size)
{
    decoder->result.distance_at = (uint8_t)(decoder->bytes.at - decoder->start);
    decoder->result.distance_size = size;
    uint64_t bits = cursor_unsigned(&decoder->bytes, size);
    decoder->result.distance = size == 1 ? (int8_t)bits : (int32_t)bits;
}

/* Reads ModRM and the address after it. Returns the field that may extend the opcode. */
static unsigned read_operand(struct decoder *decoder)
{
    uint8_t modrm = next_byte(decoder);
    unsigned mode = modrm >> 6, base = modrm & 7;
    if (mode == 0 && base == 5) {
        read_distance(decoder, 4);
    } else if (mode != 3) {
        if (base == 4)
            base = next_byte(decoder) & 7;
        cursor_take(&decoder->bytes, mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
    }
    return modrm >> 3 & 7;
}

static size_t immediate_size(const struct decoder *decoder, char form, unsigned extension)
{
    size_t sized = decoder->has_short_operand && !decoder->has_wide_operand ? 2 : 4;
    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'z':
    case 'Z':
        return sized;
    case 'v':
        return decoder->has_wide_operand ? 8 : sized;
    case 'o':
        return decoder->has_short_address ? 4 : 8;
    case 't':
        return extension < 2 ? 1 : 0;
    case 'T':
        return extension < 2 ? sized : 0;
    default:
        return 0;
    }
}

struct instruction instruction_decode(const uint8_t *code, size_t size)
{
    struct decoder decoder = {
        .bytes = cursor_over(code, size < LONGEST_INSTRUCTION ? size : LONGEST_INSTRUCTION),
        .start = code,
        .result.kind = INSTRUCTION_PLAIN};
    uint8_t opcode = skip_prefixes(&decoder);
    char form = first_map[opcode];
    if (form == '+')
        form = form_in_other_map(&decoder, opcode);

    bool has_operand = form == 'm' || form == 'B' || form == 'Z' || form == 't' || form == 'T';
    unsigned extension = has_operand ? read_operand(&decoder) : 0;
    cursor_take(&decoder.bytes, immediate_size(&decoder, form, extension));
    if (form == 'j' || form == 'J') {
        read_distance(&decoder, form == 'j' ? 1 : 4);
        decoder.result.kind = opcode == 0xe8 ? INSTRUCTION_CALL : INSTRUCTION_JUMP;
    } else if (opcode == 0xff && (extension == 2 || extension == 3)) {
        decoder.result.kind = INSTRUCTION_INDIRECT_CALL;
    } else if (opcode == 0xcc) {
        decoder.result.kind = INSTRUCTION_BREAKPOINT;
    }
    if (form == 'x' || decoder.bytes.failed)
        return (struct instruction){.kind = INSTRUCTION_INVALID};
    decoder.result.length = (uint8_t)(decoder.bytes.at - code);
    return decoder.result;
}
