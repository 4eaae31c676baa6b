/* Finds the innermost of many address ranges that holds an address. Ranges may nest and overlap. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct indexed_range {
    uint64_t start, end;
    uint32_t value;
    uint32_t outer; /* the nearest earlier range that ends later, counted from 1; or 0 */
};

/* Starts as all zeros. Sorted by start, then longest first, then by value. */
struct range_index {
    struct indexed_range *ranges;
    size_t count;
};

/* Returns false if memory has run out. */
bool range_index_add(struct range_index *index, uint64_t start, uint64_t end, uint32_t value);

/* Call it after the last change and before the first search. */
void range_index_sort(struct range_index *index);

/* Of the ranges that hold `address`, the last in the order above; or null. */
const struct indexed_range *range_index_find(const struct range_index *index, uint64_t address);

void range_index_free(struct range_index *index);
