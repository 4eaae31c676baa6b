/* The kernel's names for what a core keeps of a thread. */
#pragma once

#include <elf.h>

#define CORE_MACHINE EM_AARCH64
#define SAVED_PC pc
#define SAVED_SP sp
#define SAVED_FP regs[29]
#define SAVED_PTHREAD(saved) 0 /* the general registers do not lead to it */
