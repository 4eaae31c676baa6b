/* ocamlopt puts the function's address in x8 with two instructions, and calls caml_c_call. They are
 * an adrp and an add or a load from the GOT, and the linker may have turned either into an adr. */
#include "runtime/adapters/ocaml/ocaml_calls.h"

#include "decoder.h"
#include "unwind/patch/detour.h"

enum {
    X8 = 8,
    REGISTER_MASK = 31,
    OFFSET_AT = 10,
    OFFSET_MASK = 0xfff,
};

static const uint32_t SET_PAGE = 0x90000008;      /* adrp x8, X */
static const uint32_t ADD_OFFSET = 0x91000108;    /* add x8, x8, X */
static const uint32_t LOAD_FROM_GOT = 0xf9400108; /* ldr x8, [x8, X] */

struct c_call {
    uint32_t first, second, call;
};

static const struct c_call *call_of(const struct ocaml_descriptor *descriptor)
{
    return (const struct c_call *)descriptor->return_address - 1;
}

/* What an adr or an adrp puts in x8, or 0 for any other instruction. */
static uintptr_t address_set_by(const uint32_t *code)
{
    struct instruction instruction = instruction_decode(*code, (uintptr_t)code);
    bool is_meant = instruction.kind == INSTRUCTION_ADDRESS && (*code & REGISTER_MASK) == X8;
    return is_meant ? instruction.target : 0;
}

uintptr_t ocaml_call_target(const struct ocaml_descriptor *descriptor)
{
    const struct c_call *code = call_of(descriptor);
    struct instruction call = instruction_decode(code->call, (uintptr_t)&code->call);
    if (call.kind != INSTRUCTION_CALL || call.target != ocaml.c_call)
        return 0;
    uintptr_t page = address_set_by(&code->first);
    uint32_t offset = code->second >> OFFSET_AT & OFFSET_MASK;
    uint32_t operation = code->second ^ offset << OFFSET_AT;
    if (page && operation == ADD_OFFSET)
        return detour_pc_in_module(page + offset);
    if (page && operation == LOAD_FROM_GOT)
        return ((const uintptr_t *)page)[offset];
    return address_set_by(&code->second);
}

void ocaml_call_redirect(struct patcher *patcher, const struct dynamic_table *module,
                         const struct ocaml_descriptor *descriptor, uintptr_t relay)
{
    uintptr_t at = (uintptr_t)call_of(descriptor), offset = relay & OFFSET_MASK;
    uintptr_t first = instruction_aim(SET_PAGE, at, relay - offset);
    uintptr_t second = ADD_OFFSET | offset << OFFSET_AT;
    if (first && at % page_bytes() <= page_bytes() - sizeof(uintptr_t))
        patcher_store(patcher, module, (uintptr_t *)at, second << 32 | first);
}
