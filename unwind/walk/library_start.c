/* The first constructor of libstackshake.so. Tests that hold the unwinder themselves go without. */
#include "unwind/patch/libc_binding.h"

__attribute__((constructor(101))) static void start_first(void)
{
    libc_binding_bypass_wrappers();
}
