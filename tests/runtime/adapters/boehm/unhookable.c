/* Linked with libgc.a, this has one allocator that is too short to hold a jump to its hook. */
#include <gc.h>

void *GC_finalized_malloc(size_t size, const void *closure)
{
    (void)size;
    (void)closure;
    return NULL;
}

int main(void)
{
    GC_INIT();
    return !GC_MALLOC(16);
}
