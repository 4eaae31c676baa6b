/* Counts and prints what `stackshake dex maps --stats` shows. */
#include "map_statistics.h"

#include <glib.h>
#include <stdio.h>

void map_statistics_add(struct map_statistics *statistics, const struct shake_register_map *map)
{
    size_t stored;
    shake_register_map_bytes(map, &stored);
    statistics->formats[shake_register_map_format(map)]++;
    statistics->gc_points += shake_register_map_count(map);
    statistics->plain_bytes += shake_register_map_plain_size(map);
    statistics->stored_bytes += stored;

    uint32_t last_pc = 0, pc;
    const uint8_t *last = shake_register_map_entry(map, 0, &last_pc), *vector;
    for (size_t i = 1; last && (vector = shake_register_map_entry(map, i, &pc)); i++) {
        int changed = 0;
        for (size_t byte = 0; byte < shake_register_map_width(map); byte++)
            changed += __builtin_popcount(last[byte] ^ vector[byte]);
        statistics->gaps[MIN(pc - last_pc, GAP_BUCKETS - 1)]++;
        statistics->changes[MIN(changed, CHANGE_BUCKETS - 1)]++;
        last = vector;
        last_pc = pc;
    }
}

static double percent(size_t part, size_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void print_histogram(const char *title, const size_t *buckets, size_t first, size_t count)
{
    size_t total = 0;
    for (size_t i = first; i < count; i++)
        total += buckets[i];
    printf("\n%s\n", title);
    for (size_t i = first; i < count; i++)
        printf("  %2zu%-12s %10zu %5.1f%%\n", i, i + 1 == count ? " or more" : "", buckets[i],
               percent(buckets[i], total));
}

void map_statistics_print(const struct map_statistics *statistics)
{
    static const char *const names[] = {
        [SHAKE_REGISTER_MAP_NONE] = "no map",
        [SHAKE_REGISTER_MAP_COMPACT8] = "Compact8",
        [SHAKE_REGISTER_MAP_COMPACT16] = "Compact16",
        [SHAKE_REGISTER_MAP_DIFFERENTIAL] = "Differential",
    };
    puts("methods by format");
    for (size_t format = SHAKE_REGISTER_MAP_NONE; format < G_N_ELEMENTS(names); format++)
        printf("  %-14s %10zu\n", names[format], statistics->formats[format]);
    printf("\n%-16s %10zu\n", "GC points", statistics->gc_points);
    printf("\ncompression\n  %-14s %10zu\n", "plain bytes", statistics->plain_bytes);
    printf("  %-14s %10zu %5.1f%%\n", "stored bytes", statistics->stored_bytes,
           percent(statistics->stored_bytes, statistics->plain_bytes));
    print_histogram("gaps between GC points, in code units", statistics->gaps, 1, GAP_BUCKETS);
    print_histogram("changed bits between GC points", statistics->changes, 0, CHANGE_BUCKETS);
}
