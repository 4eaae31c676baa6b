/* ocamlopt loads the function's address into rax, and calls caml_c_call. The linker leaves the load
 * in one of three forms of equal length. */
#include "runtime/adapters/ocaml/ocaml_calls.h"

#include "unwind/patch/detour.h"

#include <string.h>

enum {
    CALL = 0xe8,
    LOAD_RELATIVE = 0x058d48, /* lea X(%rip), %rax */
    LOAD_FROM_GOT = 0x058b48, /* mov X(%rip), %rax */
    LOAD_ABSOLUTE = 0xc0c748, /* mov $X, %rax */
};

struct __attribute__((packed)) c_call {
    uint32_t load : 24;
    int32_t operand;
    uint8_t call;
    int32_t distance;
};

static const struct c_call *call_of(const struct ocaml_descriptor *descriptor)
{
    return (const struct c_call *)descriptor->return_address - 1;
}

uintptr_t ocaml_call_target(const struct ocaml_descriptor *descriptor)
{
    const struct c_call *code = call_of(descriptor);
    if (code->call != CALL ||
        descriptor->return_address + (uintptr_t)code->distance != ocaml.c_call)
        return 0;
    uintptr_t relative = (uintptr_t)&code->call + (uintptr_t)code->operand;
    switch (code->load) {
    case LOAD_RELATIVE:
        return detour_pc_in_module(relative);
    case LOAD_FROM_GOT:
        return *(const uintptr_t *)relative;
    case LOAD_ABSOLUTE:
        return (uintptr_t)code->operand;
    default:
        return 0;
    }
}

void ocaml_call_redirect(struct patcher *patcher, const struct dynamic_table *module,
                         const struct ocaml_descriptor *descriptor, uintptr_t relay)
{
    const struct c_call *code = call_of(descriptor);
    struct c_call changed = {LOAD_RELATIVE, (int32_t)(relay - (uintptr_t)&code->call), CALL, 0};
    uintptr_t word;
    memcpy(&word, &changed, sizeof word);
    uintptr_t at = descriptor->return_address - sizeof *code;
    if (at % MIN_PAGE_BYTES <= MIN_PAGE_BYTES - sizeof word)
        patcher_store(patcher, module, (uintptr_t *)at, word);
}
