/* Allocates at many sites, and then writes over words of the site table as a wild pointer might.
 * The argument seeds the damage. With "expire" instead, it only ends the run's budget. */
#include "agent/shared/site_table.h"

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

/* Gives some frames a small key and a small note, which could pass for a count or an index. */
static void forge_notes(struct site_table *table, unsigned *seed)
{
    const uint64_t *entries = site_table_at(table, table->frames.levels[0]);
    for (size_t i = 0; i < table_index_entries(0); i++) {
        struct table_frame *frame = site_table_at(table, (table_ref)entries[i]);
        if (entries[i] && rand_r(seed) % 2) {
            frame->key = rand_r(seed) % 2;
            frame->names = rand_r(seed) % 16;
        }
    }
}

int main(int argc, char **argv)
{
    if (strcmp(argv[1], "expire") == 0) {
        find_table()->orders.deadline = 1;
        return 0;
    }
    unsigned seed = strtoul(argv[1], NULL, 10);
    branch(6);
    struct site_table *table = find_table();
    const char *fault = site_table_check(table);
    if (fault) {
        fprintf(stderr, "before any damage: %s\n", fault);
        return 1;
    }
    if (seed % 2)
        forge_notes(table, &seed);
    uint32_t *words = (uint32_t *)(table + 1);
    size_t count = (table->used - sizeof *table) / sizeof *words;
    for (size_t left = count / 10; left; left--)
        words[rand_r(&seed) % count] = rand_r(&seed) % (left % 2 ? 16 : table->used);
    _exit(0);
}
