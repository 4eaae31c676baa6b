/* The one thing that the benchmark needs and libstackshake.so does not export. */
#include "last_stack.h"

__attribute__((visibility("default"))) void bench_forget_last_stack(void)
{
    last_stack_forget();
}
