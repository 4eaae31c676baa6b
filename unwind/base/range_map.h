/* A map from disjoint address ranges to values, in libc's balanced tree. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct range {
    uintptr_t start, end;
    void *value;
};

struct range_map {
    void *root;
};

/* Some range that overlaps [start, end), or null. */
struct range *range_map_find(const struct range_map *map, uintptr_t start, uintptr_t end);

/* The range must overlap none. It stays the caller's memory, and must not move. */
bool range_map_add(struct range_map *map, struct range *range);

void range_map_remove(struct range_map *map, const struct range *range);
