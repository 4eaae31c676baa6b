/* Allocates at many sites, and then writes over words of the site table as a wild pointer might.
 * The argument seeds the damage. */
#include "site_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((noinline)) static void branch(int depth)
{
    void *volatile block = malloc(1);
    free(block);
    if (depth) {
        branch(depth - 1);
        branch(depth - 1);
    }
    __asm__ volatile("");
}

static struct site_table *find_table(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    for (char line[512]; fgets(line, sizeof line, maps);)
        if (strstr(line, "memfd:stackshake"))
            return (struct site_table *)strtoul(line, NULL, 16);
    abort();
}

int main(int argc, char **argv)
{
    unsigned seed = strtoul(argv[1], NULL, 10);
    branch(6);
    struct site_table *table = find_table();
    uint32_t *words = (uint32_t *)(table + 1);
    size_t count = (table->used - sizeof *table) / sizeof *words;
    for (size_t left = count / 10; left; left--)
        words[rand_r(&seed) % count] = rand_r(&seed) % (left % 2 ? 16 : table->used);
    _exit(0);
}
