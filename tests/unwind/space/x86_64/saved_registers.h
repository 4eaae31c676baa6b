/* The kernel's names for what a core keeps of a thread. */
#pragma once

#include <elf.h>

#define CORE_MACHINE EM_X86_64
#define SAVED_PC rip
#define SAVED_SP rsp
#define SAVED_FP rbp
#define SAVED_PTHREAD(saved) ((saved).fs_base)
