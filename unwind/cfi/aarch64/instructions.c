/* The few instruction patterns that tell a walk something where CFI does not. */
#include "unwind/cfi/instructions.h"

#include "unwind/base/registers.h"
#include "unwind/space/space.h"

#include <string.h>
#include <sys/auxv.h>

struct pattern {
    uint32_t bits, mask;
};

static const struct pattern
    BL = {0x94000000, 0xfc000000},
    BLR = {0xd63f0000, 0xfefff000}, /* and those that authenticate their target */
    RET = {0xd65f0000, 0xfffff000}, /* and retaa, retab */
    NOP = {0xd503201f, 0xffffffff}, ZEROS = {0, 0xffffffff}, BTI_C = {0xd503245f, 0xffffffff},
    SIGN_OR_CHECK_LINK = {0xd503233f, 0xffffff3f}, /* paciasp, pacibsp, autiasp, autibsp */
    PUSH_RECORD = {0xa9a07bfd, 0xffe07fff},        /* stp x29, x30, [sp, #-n]! */
    SET_FP = {0x910003fd, 0xffc003ff},             /* add x29, sp, #n */
    PUSH_FOR_BINDER = {0xa9bf7bf0, 0xffffffff},    /* stp x16, x30, [sp, #-16]! */
    SIGRETURN_NUMBER = {0xd2801168, 0xffffffff},   /* mov x8, #SYS_rt_sigreturn */
    SVC = {0xd4000001, 0xffffffff},
    /* Linkers make PLT entries and veneers of these, in x16 and x17. */
    STUB_ADDRESS = {0x10000010, 0x1f00001e}, /* adr, adrp */
    STUB_LITERAL = {0x58000010, 0xff00001e}, STUB_LOAD = {0xf9400210, 0xffc003de},
    STUB_ADD = {0x91000210, 0xffc003de}, STUB_ADD_REGISTER = {0x8b110210, 0xffffffff},
    STUB_CHECK = {0xd503219f, 0xffffffbf}, /* autia1716, autib1716 */
    STUB_JUMP = {0xd61f0200, 0xffffffdf};

enum {
    LONGEST_STUB = CODE_WINDOW_SIDE / INSTRUCTION_ALIGNMENT,
    BINDER_BYTES = 16,
};

static bool is(uint32_t instruction, struct pattern pattern)
{
    return (instruction & pattern.mask) == pattern.bits;
}

/* Counts from the instruction that the pc lies in. */
static uint32_t instruction_at(const struct code_window *code, int index)
{
    int offset =
        CODE_WINDOW_SIDE - (int)(code->pc % INSTRUCTION_ALIGNMENT) + index * INSTRUCTION_ALIGNMENT;
    uint32_t instruction = 0;
    if (offset >= 0 && (size_t)offset + sizeof instruction <= sizeof code->bytes)
        memcpy(&instruction, code->bytes + offset, sizeof instruction);
    return instruction;
}

static bool follows(const struct code_window *code, struct pattern pattern)
{
    return code->pc % INSTRUCTION_ALIGNMENT == 0 && is(instruction_at(code, -1), pattern);
}

bool code_follows_call(const struct code_window *code)
{
    return follows(code, BL) || follows(code, BLR);
}

bool code_follows_padding(const struct code_window *code)
{
    return follows(code, NOP) || follows(code, ZEROS);
}

bool code_is_sigreturn(const struct code_window *code)
{
    int first = code->pc % INSTRUCTION_ALIGNMENT && is(instruction_at(code, 0), SVC) ? -1 : 0;
    return is(instruction_at(code, first), SIGRETURN_NUMBER) &&
           is(instruction_at(code, first + 1), SVC);
}

static bool prepares_stub_jump(uint32_t instruction)
{
    return is(instruction, STUB_ADDRESS) || is(instruction, STUB_LITERAL) ||
           is(instruction, STUB_LOAD) || is(instruction, STUB_ADD) ||
           is(instruction, STUB_ADD_REGISTER) || is(instruction, STUB_CHECK);
}

/* The first entry of a PLT pushes two words for the lazy binder. */
static int bytes_pushed_in_stub(const struct code_window *code)
{
    int first = 0, last = 0;
    while (last < LONGEST_STUB && prepares_stub_jump(instruction_at(code, last)))
        last++;
    while (first > -LONGEST_STUB && prepares_stub_jump(instruction_at(code, first - 1)))
        first--;
    if (first == last || !is(instruction_at(code, last), STUB_JUMP))
        return -1;
    return is(instruction_at(code, first - 1), PUSH_FOR_BINDER) ? BINDER_BYTES : 0;
}

int code_bytes_pushed(const struct code_window *code)
{
    uint32_t previous = instruction_at(code, -1), next = instruction_at(code, 0);
    if (is(previous, PUSH_RECORD))
        return (64 - (int)(previous >> 15 & 63)) * (int)sizeof(uintptr_t);
    if (is(next, PUSH_RECORD) || is(next, RET) || is(next, BTI_C) || is(next, SIGN_OR_CHECK_LINK) ||
        is(next, PUSH_FOR_BINDER))
        return 0;
    return bytes_pushed_in_stub(code);
}

bool code_sets_frame_pointer(uintptr_t start, uintptr_t pc)
{
    /* A function may test for its quick cases before it makes a frame. */
    uint32_t code[64];
    size_t size = pc - start < sizeof code ? pc - start : sizeof code;
    if (space_is_own())
        memcpy(code, (const void *)start, size);
    else if (!space_copy(code, start, size))
        return false;
    for (size_t i = 0; i < size / sizeof *code; i++)
        if (is(code[i], SET_FP))
            return true;
    return false;
}

/* A frame that holds SVE vectors has a size that depends on their length. That of another process
 * may differ from ours. */
bool code_constant_register(uint64_t number, uint16_t *value)
{
    enum {
        REGISTER_VECTOR_GRANULES = 46
    };
    if (number != REGISTER_VECTOR_GRANULES || !space_is_own() || !(getauxval(AT_HWCAP) & HWCAP_SVE))
        return false;
    register uint64_t granules __asm__("x0");
    __asm__ volatile(".inst 0x04e0e3e0" : "=r"(granules)); /* cntd x0 */
    *value = (uint16_t)granules;
    return true;
}
