/* Makes the jumps and stubs of detour.h. A jump of five bytes reaches 2 GiB, so stubs lie in pages
 * near their module. */
#include "unwind/patch/detour.h"

#include "decoder.h"
#include "unwind/patch/patcher.h"
#include "unwind/patch/stub_pool.h"

#include <string.h>

enum {
    JUMP = 0xe9,
    JUMP_BYTES = 5,
    LANDING_PAD_BYTES = 4,
    REACH = 1 << 30, /* from a function to its stub; the other GiB is left for the module's size */
};

/* Each moved instruction keeps its offset and its length, and all that is added after them is a
 * direct jump. detour_pc_in_module depends on both. */
struct stub {
    uint8_t moved[48];
    uint8_t to_hook[8];
    const void *hook;
    uintptr_t origin;         /* of the moved instructions */
    uintptr_t return_address; /* of a moved call */
};

_Static_assert(sizeof(struct stub) <= STUB_BYTES, "it comes from the pool");

/* How many bytes of whole instructions the jump will cover, or 0 if they cannot move: a branch
 * leads among them, a debugger has a breakpoint there, or a callee would see the stub. */
static size_t bytes_to_move(const uint8_t *code, size_t size)
{
    size_t moved = 0, first_target = SIZE_MAX;
    for (size_t at = 0; at < size;) {
        struct instruction instruction = instruction_decode(code + at, size - at);
        bool moves = at < JUMP_BYTES;
        if (instruction.kind == INSTRUCTION_INVALID ||
            (moves && (instruction.kind == INSTRUCTION_INDIRECT_CALL ||
                       instruction.kind == INSTRUCTION_BREAKPOINT)))
            return 0;
        at += instruction.length;
        moved = moves ? at : moved;
        size_t target = at + (size_t)(intptr_t)instruction.distance;
        if (instruction.kind == INSTRUCTION_JUMP && target > 0 && target < first_target)
            first_target = target;
    }
    return moved >= JUMP_BYTES && first_target >= moved ? moved : 0;
}

static void write_distance(uint8_t *field, uintptr_t from, uintptr_t to)
{
    int32_t distance = (int32_t)(to - from);
    memcpy(field, &distance, sizeof distance);
}

static uint8_t *write_jump(uint8_t *at, uintptr_t target)
{
    *at = JUMP;
    write_distance(at + 1, (uintptr_t)at + JUMP_BYTES, target);
    return at + JUMP_BYTES;
}

/* `operation` is the ModRM byte of a push or a jump that takes its operand from `word`. */
static uint8_t *write_through_word(uint8_t *at, uint8_t operation, const void *word)
{
    uint8_t *end = at + 6;
    at[0] = 0xff;
    at[1] = operation;
    write_distance(at + 2, (uintptr_t)end, (uintptr_t)word);
    return end;
}

static void move_instructions(struct stub *stub, size_t size)
{
    enum {
        PUSH = 0x35,
        CALL_GROWTH = 6, /* a call becomes a push and a jump */
    };
    memcpy(stub->moved, (const void *)stub->origin, size);
    uint8_t *spare = write_jump(stub->moved + size, stub->origin + size) + CALL_GROWTH;
    for (size_t offset = 0; offset < size;) {
        uint8_t *at = stub->moved + offset;
        struct instruction instruction = instruction_decode(at, size - offset);
        offset += instruction.length;
        uint8_t *field = at + instruction.distance_at, *end = stub->moved + offset;
        uintptr_t target = stub->origin + offset + (uintptr_t)(intptr_t)instruction.distance;
        if (instruction.kind == INSTRUCTION_CALL) {
            /* A call is the last instruction to be moved, and its callee returns straight to the
             * function. */
            stub->return_address = stub->origin + offset;
            write_jump(write_through_word(at, PUSH, &stub->return_address), target);
        } else if (instruction.distance_size == 1) {
            *field = (uint8_t)(spare - end);
            spare = write_jump(spare, target);
        } else if (instruction.distance_size) {
            write_distance(field, (uintptr_t)end, target);
        }
    }
}

static bool redirect(const struct dynamic_table *module, uintptr_t origin, const struct stub *stub)
{
    uint8_t bytes[sizeof(uintptr_t)];
    memcpy(bytes, (const void *)origin, sizeof bytes);
    bytes[0] = JUMP;
    write_distance(bytes + 1, origin + JUMP_BYTES, (uintptr_t)stub->to_hook);
    uintptr_t word;
    memcpy(&word, bytes, sizeof word);
    struct patcher patcher = {0};
    patcher_store(&patcher, module, (uintptr_t *)origin, word);
    patcher_finish(&patcher);
    return memcmp((const void *)origin, bytes, sizeof bytes) == 0;
}

/* `size` bytes of instructions move there from `origin`. */
static struct stub *new_stub(uintptr_t origin, size_t size, const void *hook)
{
    enum {
        JUMP_THROUGH = 0x25
    };
    struct stub *stub = stub_open(origin, REACH);
    if (!stub)
        return NULL;
    *stub = (struct stub){.hook = hook, .origin = origin};
    write_through_word(stub->to_hook, JUMP_THROUGH, &stub->hook);
    move_instructions(stub, size);
    stub_close(stub);
    return stub;
}

uintptr_t detour_relay(uintptr_t function, const void *hook)
{
    struct stub *stub = new_stub(function, 0, hook);
    return stub ? (uintptr_t)stub->to_hook : 0;
}

bool detour_make(const struct dynamic_table *module, struct detour detour)
{
    /* Indirect calls may have to land on an endbr64, so that stays. */
    size_t kept =
        detour.size >= LANDING_PAD_BYTES &&
                memcmp((void *)detour.function, "\xf3\x0f\x1e\xfa", LANDING_PAD_BYTES) == 0
            ? LANDING_PAD_BYTES
            : 0;
    uintptr_t origin = detour.function + kept;
    size_t size = bytes_to_move((const uint8_t *)origin, detour.size - kept);
    bool is_in_one_page = origin % page_bytes() <= page_bytes() - sizeof(uintptr_t);
    struct stub *stub = size && is_in_one_page ? new_stub(origin, size, detour.hook) : NULL;
    if (!stub)
        return false;

    void *before = *detour.original;
    *detour.original = stub->moved;
    if (redirect(module, origin, stub))
        return true;
    *detour.original = before;
    return false;
}

uintptr_t detour_pc_in_module(uintptr_t pc)
{
    const struct stub *stub = stub_holding(pc);
    if (!stub)
        return pc;
    size_t offset = pc - (uintptr_t)stub;
    if (offset >= sizeof stub->moved)
        return stub->origin;
    if (stub->moved[offset] != JUMP)
        return stub->origin + offset;
    struct instruction jump = instruction_decode(stub->moved + offset, JUMP_BYTES);
    return pc + JUMP_BYTES + (uintptr_t)(intptr_t)jump.distance;
}
