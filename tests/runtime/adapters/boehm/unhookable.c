/* Linked with libgc.a, this has one allocator that cannot be hooked. Its one instruction is too
 * short for a jump on x86-64, and a breakpoint on AArch64. */
#include <gc.h>

void *GC_finalized_malloc(size_t size, const void *closure)
{
    (void)size;
    (void)closure;
    __builtin_trap();
}

int main(void)
{
    GC_INIT();
    return !GC_MALLOC(16);
}
