/* Notes in the site table what escapes the agent. */
#include "blind_spots.h"

#include "agent.h"

#include <gnu/lib-names.h>
#include <paths.h>
#include <string.h>
#include <sys/auxv.h>
#include <xxhash.h>

static void count(enum blind_spot_kind kind, const char *name, int change)
{
    struct site_table *table = agent.table;
    uint64_t key = XXH64(name, strlen(name), kind);
    struct table_blind_spot *spot = site_table_find(table, &table->blind_spots, key);
    if (!spot) {
        if (!(spot = site_table_allocate(table, sizeof *spot)))
            return;
        spot->key = key;
        spot->kind = (uint8_t)kind;
        spot->name = site_table_add_text(table, name);
        spot = site_table_insert(table, &table->blind_spots, spot);
    }
    spot->count += change;
}

void blind_spots_note(enum blind_spot_kind kind, const char *name)
{
    if (agent.table && name)
        count(kind, name, 1);
}

/* Only the last part of a path is the same before and after a search of PATH. */
void blind_spots_count_start(const char *path, int change)
{
    if (agent.table && path)
        count(BLIND_PROGRAM, basename(path), change);
}

/* The kernel calls a program that is started by its descriptor /dev/fd/NUMBER. */
void blind_spots_count_start_at(int folder, const char *path, int change)
{
    char number[sizeof "4294967295"] = {0}, *digit = number + sizeof number - 1;
    unsigned rest = (unsigned)folder;
    do
        *--digit = (char)('0' + rest % 10);
    while (rest /= 10);
    blind_spots_count_start(path && *path ? path : digit, change);
}

void blind_spots_note_arrival(const char *first_argument)
{
    /* A loader that is run as a program puts its argument in the place of its own name. */
    const char *path = getauxval(AT_BASE) ? (const char *)getauxval(AT_EXECFN) : LD_SO;
    blind_spots_count_start(path, -1);
    /* execvp gives a script without a #! line to the shell. */
    if (path && strcmp(path, _PATH_BSHELL) == 0)
        blind_spots_count_start(first_argument, -1);
}
