/* What decides how well register maps compress: the gaps between GC points, and how many registers
 * change from one to the next. */
#pragma once

#include <stackshake/register_map.h>

/* The last bucket of a histogram also holds all larger values. A key byte of the differential
 * format holds a gap below 8 and a count below 15. */
enum {
    GAP_BUCKETS = 9,
    CHANGE_BUCKETS = 16,
};

struct map_statistics {
    size_t formats[SHAKE_REGISTER_MAP_DIFFERENTIAL + 1];
    size_t gc_points;
    size_t plain_bytes, stored_bytes;
    size_t gaps[GAP_BUCKETS];
    size_t changes[CHANGE_BUCKETS];
};

void map_statistics_add(struct map_statistics *statistics, const struct shake_register_map *map);
void map_statistics_print(const struct map_statistics *statistics);
