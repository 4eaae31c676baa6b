/* A plugin that brings libgc along, and says how many collections its one allocation saw. */
#include <gc.h>
#include <stdio.h>

void plugin_run(void)
{
    GC_INIT();
    GC_word before = GC_get_gc_no();
    GC_reachable_here(GC_MALLOC(16));
    printf("collections: %d\n", (int)(GC_get_gc_no() - before));
}
