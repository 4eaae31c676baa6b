/* A map from disjoint address ranges to values, in libc's balanced tree. */
#include "range_map.h"

#include <search.h>
#include <stddef.h>

/* Ranges that overlap compare as equal, so a search for one address finds the range that holds
 * it. */
static int compare(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return a->end <= b->start ? -1 : a->start >= b->end;
}

struct range *range_map_find(const struct range_map *map, uintptr_t start, uintptr_t end)
{
    struct range **node = tfind(&(struct range){start, end, NULL}, &map->root, compare);
    return node ? *node : NULL;
}

bool range_map_add(struct range_map *map, struct range *range)
{
    return range->start < range->end && tsearch(range, &map->root, compare);
}

void range_map_remove(struct range_map *map, const struct range *range)
{
    tdelete(range, &map->root, compare);
}
