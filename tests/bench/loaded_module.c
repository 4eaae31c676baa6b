/* The module that load_modules.c loads many copies of. */
#include <stdlib.h>

void allocate(void)
{
    void *volatile block = malloc(1);
    free(block);
    __asm__ volatile("");
}
