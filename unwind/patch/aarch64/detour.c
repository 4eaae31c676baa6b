/* Makes the jumps and stubs of detour.h. A jump replaces one instruction, and reaches 128 MiB. A
 * stub changes only x16, as the linker's veneers may in any call. */
#include "unwind/patch/detour.h"

#include "decoder.h"
#include "unwind/patch/patcher.h"
#include "unwind/patch/stub_pool.h"

#include <string.h>

enum {
    REACH = (128 << 20) - MAX_PAGE_BYTES, /* from a function to its stub's page */
    SCRATCH = 16,
    REGISTER_MASK = 31, /* of the register that an instruction sets */
};

static const uint32_t NOP = 0xd503201f, JUMP = 0x14000000, JUMP_TO_SCRATCH = 0xd61f0200;
static const uint32_t LOAD_LITERAL = 0x58000000;

/* An indirect call may have to land on one of these, so it stays in its place. Those that sign the
 * return address are undone on the way to the hook, and done again on the way back. */
static const struct landing_pad {
    uint32_t instruction, undo;
} landing_pads[] = {
    {0xd503245f, 0},          /* bti c */
    {0xd50324df, 0},          /* bti jc */
    {0xd503233f, 0xd50323bf}, /* paciasp, autiasp */
    {0xd503237f, 0xd50323ff}, /* pacibsp, autibsp */
};

/* Nothing in `moved` has changed a register of the function's until a direct jump is reached.
 * detour_pc_in_module depends on that. */
struct stub {
    uint32_t undo_pad, to_hook[2];
    uint32_t redo_pad, moved[4];
    const void *hook;
    uintptr_t operand; /* the address that the moved instruction names */
    uintptr_t function;
    uintptr_t origin; /* of the moved instruction */
};

_Static_assert(sizeof(struct stub) <= STUB_BYTES, "it comes from the pool");

static struct landing_pad landing_pad_of(const uint32_t *code)
{
    for (size_t i = 0; i < sizeof landing_pads / sizeof *landing_pads; i++)
        if (*code == landing_pads[i].instruction)
            return landing_pads[i];
    return (struct landing_pad){0};
}

static struct instruction instruction_at(const uint32_t *code)
{
    return instruction_decode(*code, (uintptr_t)code);
}

/* The first instruction cannot move if a loop leads to it, a debugger has a breakpoint there, or a
 * callee would see the stub. */
static bool can_move(const uint32_t *first, const uint32_t *end)
{
    for (const uint32_t *at = first; at < end; at++) {
        struct instruction instruction = instruction_at(at);
        enum instruction_kind kind = instruction.kind;
        if (at == first && (kind == INSTRUCTION_CALL || kind == INSTRUCTION_INDIRECT_CALL ||
                            kind == INSTRUCTION_FIXED))
            return false;
        if ((kind == INSTRUCTION_JUMP || kind == INSTRUCTION_BRANCH) &&
            instruction.target == (uintptr_t)first)
            return false;
    }
    return first < end;
}

/* Writes 0 if the target is out of reach. */
static uint32_t *write_aimed(uint32_t *at, uint32_t word, uintptr_t target)
{
    *at = instruction_aim(word, (uintptr_t)at, target);
    return at + 1;
}

/* The form of a load from a literal that takes the address from SCRATCH. */
static uint32_t load_through_scratch(uint32_t literal)
{
    /* By bit 26 and the top two: w, x, sw and prfm; then s, d and q. */
    static const uint32_t loads[2][4] = {{0xb9400000, 0xf9400000, 0xb9800000, 0xf9800000},
                                         {0xbd400000, 0xfd400000, 0x3dc00000}};
    return loads[literal >> 26 & 1][literal >> 30] | SCRATCH << 5 | (literal & REGISTER_MASK);
}

/* Returns false if a jump is out of reach. */
static bool move_instruction(struct stub *stub)
{
    uint32_t word = *(const uint32_t *)stub->origin, *at = stub->moved;
    struct instruction instruction = instruction_decode(word, stub->origin);
    stub->operand = instruction.target;
    switch (instruction.kind) {
    case INSTRUCTION_JUMP:
        write_aimed(at, word, instruction.target);
        return *at;
    case INSTRUCTION_BRANCH:
        write_aimed(at + 2, JUMP, instruction.target);
        if (!at[2])
            return false;
        at = write_aimed(at, word, (uintptr_t)(at + 2));
        break;
    case INSTRUCTION_ADDRESS:
        at = write_aimed(at, LOAD_LITERAL | (word & REGISTER_MASK), (uintptr_t)&stub->operand);
        break;
    case INSTRUCTION_LITERAL:
        at = write_aimed(at, LOAD_LITERAL | SCRATCH, (uintptr_t)&stub->operand);
        *at++ = load_through_scratch(word);
        break;
    default:
        *at++ = word;
    }
    write_aimed(at, JUMP, stub->origin + sizeof word);
    return *at;
}

/* The patcher stores whole words, so the instruction's neighbour is stored again. */
static bool redirect(const struct dynamic_table *module, const struct stub *stub)
{
    uintptr_t *place = (uintptr_t *)(stub->origin - stub->origin % sizeof *place), word = *place;
    uint32_t jump = instruction_aim(JUMP, stub->origin, (uintptr_t)&stub->undo_pad);
    if (!jump)
        return false;
    memcpy((char *)&word + stub->origin % sizeof word, &jump, sizeof jump);
    struct patcher patcher = {0};
    patcher_store(&patcher, module, place, word);
    patcher_finish(&patcher);
    return *place == word;
}

/* Leaves the stub open. */
static struct stub *new_stub(uintptr_t function, struct landing_pad pad, const void *hook)
{
    struct stub *stub = stub_open(function, REACH);
    if (!stub)
        return NULL;
    *stub = (struct stub){.undo_pad = pad.undo ?: NOP,
                          .redo_pad = pad.undo ? pad.instruction : NOP,
                          .hook = hook,
                          .function = function,
                          .origin = function + (pad.instruction ? sizeof pad.instruction : 0)};
    *write_aimed(stub->to_hook, LOAD_LITERAL | SCRATCH, (uintptr_t)&stub->hook) = JUMP_TO_SCRATCH;
    return stub;
}

uintptr_t detour_relay(uintptr_t function, const void *hook)
{
    struct stub *stub = new_stub(function, (struct landing_pad){0}, hook);
    if (!stub)
        return 0;
    stub_close(stub);
    return (uintptr_t)stub->to_hook;
}

bool detour_make(const struct dynamic_table *module, struct detour detour)
{
    const uint32_t *code = (const uint32_t *)detour.function;
    struct landing_pad pad = landing_pad_of(code);
    if (!can_move(pad.instruction ? code + 1 : code, code + detour.size / sizeof *code))
        return false;
    struct stub *stub = new_stub(detour.function, pad, detour.hook);
    if (!stub)
        return false;
    bool has_moved = move_instruction(stub);
    stub_close(stub);
    if (!has_moved)
        return false;

    void *before = *detour.original;
    *detour.original = &stub->redo_pad;
    if (redirect(module, stub))
        return true;
    *detour.original = before;
    return false;
}

uintptr_t detour_pc_in_module(uintptr_t pc)
{
    const struct stub *stub = stub_holding(pc);
    if (!stub)
        return pc;
    if (pc < (uintptr_t)stub->moved)
        return pc == (uintptr_t)&stub->undo_pad ? stub->origin : stub->function;
    struct instruction next = instruction_at((const uint32_t *)(pc - pc % sizeof *stub->moved));
    return next.kind == INSTRUCTION_JUMP ? next.target : stub->origin;
}
