/* A table of settings whose slots are in malloc's memory, which the collector never scans. */
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SLOTS = 64,
    REQUESTS = 500,
    TEXT_BYTES = 24,
};

static char **table;

__attribute__((noinline)) static char *text(const char *prefix, int number)
{
    char *text = GC_MALLOC_ATOMIC(TEXT_BYTES);
    snprintf(text, TEXT_BYTES, "%s-%d", prefix, number);
    return text;
}

int main(void)
{
    GC_INIT();
#ifdef FIXED
    table = GC_MALLOC_UNCOLLECTABLE(SLOTS * sizeof *table);
#else
    table = malloc(SLOTS * sizeof *table);
#endif
    for (int i = 0; i < SLOTS; i++)
        table[i] = text("setting", i);
    for (int i = 0; i < REQUESTS; i++)
        text("request", i);

    for (int i = 0; i < SLOTS; i++) {
        char wanted[TEXT_BYTES];
        snprintf(wanted, sizeof wanted, "setting-%d", i);
        if (strncmp(table[i], wanted, sizeof wanted) != 0)
            return 1;
    }
    puts("ok");
    return 0;
}
