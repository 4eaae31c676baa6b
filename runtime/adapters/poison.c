/* Stands between a runtime and `free`, by way of the runtime's global offset table. */
#include "poison.h"

#include "dynamic_table.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static _Atomic bool poisoning;

static void poison_and_free(void *block)
{
    if (poisoning && block) {
        memset(block, POISON_BYTE, malloc_usable_size(block));
        __asm__ volatile("" : : "r"(block) : "memory"); /* or the store would be dropped as dead */
    }
    free(block);
}

void poison_watch(const struct module *runtime)
{
    /* An allocator that replaces only `free` has blocks whose size libc cannot tell. */
    if (module_at((uintptr_t)free) != module_at((uintptr_t)malloc_usable_size))
        return;
    struct dynamic_table table = dynamic_table_at(runtime->bias, (const void *)runtime->start);
    dynamic_table_rebind(&table, "free", (uintptr_t)poison_and_free);
}

void poison_freed_blocks(bool on)
{
    poisoning = on;
}
