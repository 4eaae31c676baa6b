/* What ELF and DWARF say about this processor. */
#pragma once

#include "unwind/base/registers.h"

#include <dwarf.h>
#include <elf.h>

enum {
    HOST_MACHINE = EM_AARCH64,
    CFI_RETURN_COLUMN = REGISTER_LINK,
};

/* Calls preserve the low halves of v8 to v15, so a method may have to save them. */
static inline bool cfi_is_saved_vector(unsigned number)
{
    return number >= 64 + 8 && number <= 64 + 15;
}

/* The state that a call leaves: nothing is on the stack, and the return address is in x30. */
#define CFI_ENTRY_RULES                                                                            \
    {                                                                                              \
        DW_CFA_def_cfa, REGISTER_SP, 0                                                             \
    }
