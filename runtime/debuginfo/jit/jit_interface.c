/* The two symbols of GDB's JIT interface, and a list that writes to them.
 *
 * They live in a companion, outside the program's global scope, and the list refers to them by
 * private names. So another JIT that defines the same symbols never binds to ours, nor we to its,
 * and debuggers and unwinders find one list in each library. */
#include "runtime/debuginfo/debug_list.h"

#define EXPORTED __attribute__((visibility("default")))

static struct debug_descriptor descriptor = DEBUG_DESCRIPTOR_INITIALIZER;

/* A debugger breaks here. The statement keeps the calls, and the stores before them. */
__attribute__((noinline)) static void register_code(void)
{
    __asm__ volatile("" ::: "memory");
}

EXPORTED struct debug_list shake_jit_list = {.descriptor = &descriptor, .notify = register_code};

EXPORTED void __jit_debug_register_code(void) __attribute__((alias("register_code")));

#ifndef BESIDE_PROGRAMS_JIT
EXPORTED extern struct debug_descriptor __jit_debug_descriptor __attribute__((alias("descriptor")));
#else
/* If the program itself has a global __jit_debug_descriptor, gdb takes it for a copy of any
 * library's, and reads the program's list in place of ours. This name demangles to the usual one,
 * so gdb finds it and yet sees no copy. unwind/ knows both names. */
EXPORTED extern struct debug_descriptor _Z22__jit_debug_descriptor
    __attribute__((alias("descriptor")));

/* gdb 16 wants the exact name, but takes no local symbol for a copy. Stripping removes this one. */
static struct debug_descriptor __jit_debug_descriptor __attribute__((alias("descriptor"), used));
#endif
