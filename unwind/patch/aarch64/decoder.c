/* The A64 instructions that know their own address, after chapter C4 of Arm's manual. */
#include "decoder.h"

enum {
    ADRP_SCALE = 12, /* it counts in 4 KiB, whatever the size of a page */
    LOW_BITS_AT = 29,
};

static const struct encoding {
    uint32_t mask, bits;
    enum instruction_kind kind;
    /* The distance is a signed field, in units of 1 << scale. An address has two more bits of it at
     * LOW_BITS_AT, which `width` includes. */
    uint8_t at, width, scale;
} encodings[] = {
    {0xfc000000, 0x14000000, INSTRUCTION_JUMP, 0, 26, 2},
    {0xfc000000, 0x94000000, INSTRUCTION_CALL, 0, 26, 2},
    {0xff000000, 0x54000000, INSTRUCTION_BRANCH, 5, 19, 2}, /* b.cond, bc.cond */
    {0x7e000000, 0x34000000, INSTRUCTION_BRANCH, 5, 19, 2}, /* cbz, cbnz */
    {0x7e000000, 0x36000000, INSTRUCTION_BRANCH, 5, 14, 2}, /* tbz, tbnz */
    {0x9f000000, 0x10000000, INSTRUCTION_ADDRESS, 5, 21, 0},
    {0x9f000000, 0x90000000, INSTRUCTION_ADDRESS, 5, 21, ADRP_SCALE},
    {0xff000000, 0xdc000000, INSTRUCTION_FIXED, 0, 0, 0}, /* the one literal that is unallocated */
    {0x3b000000, 0x18000000, INSTRUCTION_LITERAL, 5, 19, 2},
    {0xfeff0000, 0xd63f0000, INSTRUCTION_INDIRECT_CALL, 0, 0, 0}, /* also with authentication */
    {0xffe0001f, 0xd4200000, INSTRUCTION_FIXED, 0, 0, 0},         /* brk */
    {0xffff0000, 0x00000000, INSTRUCTION_FIXED, 0, 0, 0},         /* udf */
    {0x7e000000, 0x74000000, INSTRUCTION_FIXED, 0, 0, 0},         /* Armv9.6's short branches */
    /* pacm, paciasppc and pacibsppc put an instruction's address into a signature. */
    {0xffffffff, 0xd50324ff, INSTRUCTION_FIXED, 0, 0, 0},
    {0xfffffbff, 0xdac1a3fe, INSTRUCTION_FIXED, 0, 0, 0},
    {0, 0, INSTRUCTION_PLAIN, 0, 0, 0},
};

static const struct encoding *encoding_of(uint32_t word)
{
    const struct encoding *encoding = encodings;
    while ((word & encoding->mask) != encoding->bits)
        encoding++;
    return encoding;
}

static uint32_t low_bits(uint64_t value, unsigned count)
{
    return (uint32_t)value & ((1U << count) - 1);
}

/* The distance's bits, each in its place in an instruction. */
static uint32_t field_for(const struct encoding *encoding, uint64_t distance)
{
    uint32_t bits = low_bits(distance, encoding->width);
    if (encoding->kind == INSTRUCTION_ADDRESS)
        return bits >> 2 << encoding->at | low_bits(bits, 2) << LOW_BITS_AT;
    return bits << encoding->at;
}

static int64_t distance_in(const struct encoding *encoding, uint32_t word)
{
    uint64_t bits = word >> encoding->at;
    if (encoding->kind == INSTRUCTION_ADDRESS)
        bits = bits << 2 | low_bits(word >> LOW_BITS_AT, 2);
    unsigned unused = 64U - encoding->width;
    return (int64_t)(bits << unused) >> unused;
}

struct instruction instruction_decode(uint32_t word, uintptr_t address)
{
    const struct encoding *encoding = encoding_of(word);
    if (!encoding->width)
        return (struct instruction){encoding->kind, 0};
    uintptr_t units = (address >> encoding->scale) + (uintptr_t)distance_in(encoding, word);
    return (struct instruction){encoding->kind, units << encoding->scale};
}

uint32_t instruction_aim(uint32_t word, uintptr_t address, uintptr_t target)
{
    const struct encoding *encoding = encoding_of(word);
    uint64_t distance = (target >> encoding->scale) - (address >> encoding->scale);
    uint32_t aimed = (word & ~field_for(encoding, UINT64_MAX)) | field_for(encoding, distance);
    return instruction_decode(aimed, address).target == target ? aimed : 0;
}
