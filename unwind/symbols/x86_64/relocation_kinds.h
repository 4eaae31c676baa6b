/* The relocations that this processor's compilers put in debug sections. */
#pragma once

#include <elf.h>
#include <stddef.h>

/* How many bytes receive the symbol's address plus the addend; 0 for any other kind. */
static inline size_t absolute_relocation_size(unsigned machine, uint64_t type)
{
    if (machine != EM_X86_64)
        return 0;
    return type == R_X86_64_64 ? 8 : type == R_X86_64_32 ? 4 : 0;
}
