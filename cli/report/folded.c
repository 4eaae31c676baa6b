/* Writes folded stacks, "main;parse;grow 40", for flamegraph.pl, inferno and speedscope. */
#include "formats.h"

#include "call_paths.h"

#include <inttypes.h>

/* The format has no quoting, so a name's own ';' is spelled like any other unfit byte. */
static void write_name(FILE *stream, const char *name)
{
    for (; *name; name++)
        if (*name == ';')
            fputs_unlocked("\\x3b", stream);
        else
            putc_unlocked(*name, stream);
}

static void write_path(FILE *stream, const struct call_paths *paths, const struct result_site *site)
{
    if (site->stack.depth == 0)
        fputs("(no stack)", stream);
    for (uint32_t level = 0; level < site->stack.depth; level++) {
        uint32_t label = call_paths_label(paths, site, level);
        if (level > 0)
            putc_unlocked(';', stream);
        write_name(stream, g_array_index(paths->labels, struct call_label, label).name);
    }
}

void folded_write(const struct results *results, enum site_weight weight, FILE *stream)
{
    struct call_paths paths = call_paths_of(results);
    uint64_t sum = 0;
    for (guint i = 0; i < paths.sites->len; i++) {
        const struct result_site *site = g_ptr_array_index(paths.sites, i);
        const struct result_site *next =
            i + 1 < paths.sites->len ? g_ptr_array_index(paths.sites, i + 1) : NULL;
        sum = count_sum(sum, site_weight(site, weight));
        if (sum == 0 || (next && call_paths_shared(&paths, site, next) == next->stack.depth))
            continue;
        write_path(stream, &paths, site);
        fprintf(stream, " %" PRIu64 "\n", sum);
        sum = 0;
    }
    call_paths_free(&paths);
}
