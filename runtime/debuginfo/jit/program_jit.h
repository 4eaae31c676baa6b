/* Tells whether the main program has a JIT interface of its own, as gdb would see it. */
#pragma once

#include <stdbool.h>

/* Looks for a global __jit_debug_descriptor in the program's symbol tables, its mini-debug-info and
 * its debug file under /usr/lib/debug/.build-id. */
bool program_has_jit_descriptor(void);
