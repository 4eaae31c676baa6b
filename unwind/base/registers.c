/* The processor's registers, as the walkers see them. */
#include "registers.h"

void registers_from_context(struct registers *registers, const ucontext_t *context)
{
    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        registers->value[number] =
            *(const uintptr_t *)((const char *)context + register_offset_in_context(number));
    registers->known = REGISTERS_ALL;
}
