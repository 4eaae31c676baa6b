/* What ELF and DWARF say about this processor. */
#pragma once

#include "unwind/base/registers.h"

#include <dwarf.h>
#include <elf.h>

enum {
    HOST_MACHINE = EM_X86_64,
    CFI_DATA_ALIGNMENT = -8,
    /* The DEX1 marker is a rule for a register whose value no caller needs. */
    CFI_SCRATCH_REGISTER = 0,
    /* Compilers align functions to this, so a shorter gap between two is padding. */
    CODE_ALIGNMENT = 16,
};

/* The state that a call leaves: the return address is on top of the stack. */
#define CFI_ENTRY_RULES                                                                            \
    {                                                                                              \
        DW_CFA_def_cfa, REGISTER_SP, 8, DW_CFA_offset | REGISTER_PC, 1                             \
    }
