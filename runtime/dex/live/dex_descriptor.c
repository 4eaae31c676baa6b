/* The two symbols through which unwinders and debuggers find DEX files. They have a library of
 * their own, outside the global scope, so that they never take the place of a VM's own pair. */
#include "runtime/debuginfo/debug_list.h"

#pragma GCC visibility push(default)

struct debug_descriptor __dex_debug_descriptor = DEBUG_DESCRIPTOR_INITIALIZER;

void __dex_debug_register_code(void)
{
    __asm__ volatile("" ::: "memory");
}

#pragma GCC visibility pop
