/* What ELF and DWARF say about this processor. */
#pragma once

#include "unwind/base/registers.h"

#include <dwarf.h>
#include <elf.h>

enum {
    HOST_MACHINE = EM_X86_64,
    CFI_RETURN_COLUMN = REGISTER_PC,
};

/* Calls preserve no vector register. */
static inline bool cfi_is_saved_vector(unsigned number)
{
    (void)number;
    return false;
}

/* The state that a call leaves: the return address is on top of the stack. */
#define CFI_ENTRY_RULES                                                                            \
    {                                                                                              \
        DW_CFA_def_cfa, REGISTER_SP, 8, DW_CFA_offset | REGISTER_PC, 1                             \
    }
