/* The processor's registers, as the walkers see them. */
#include "registers.h"

#include <stddef.h>

size_t register_offset_in_context(unsigned number)
{
    static const uint8_t slots[REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };
    return offsetof(ucontext_t, uc_mcontext.gregs) + slots[number] * sizeof(greg_t);
}

void registers_from_context(struct registers *registers, const ucontext_t *context)
{
    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        registers->value[number] =
            *(const uintptr_t *)((const char *)context + register_offset_in_context(number));
    registers->known = REGISTERS_ALL;
}
