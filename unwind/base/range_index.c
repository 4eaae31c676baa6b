/* A sorted array of ranges, with links outwards in place of a tree. */
#include "range_index.h"

#include "array.h"

#include <string.h>

bool range_index_add(struct range_index *index, uint64_t start, uint64_t end, uint32_t value)
{
    struct indexed_range range = {.start = start, .end = end, .value = value};
    return index->count < UINT32_MAX && ARRAY_APPEND(index->ranges, index->count, range);
}

static int compare_ranges(const void *left, const void *right)
{
    const struct indexed_range *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end > b->end ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

/* A merge sort, which does little for parts that are in order already. qsort takes four times as
 * long over a library's symbols. `spare` has room for half of the ranges. */
static void merge_sort(struct indexed_range *ranges, size_t count, struct indexed_range *spare)
{
    size_t half = count / 2;
    if (half == 0)
        return;
    merge_sort(ranges, half, spare);
    merge_sort(ranges + half, count - half, spare);
    if (compare_ranges(&ranges[half - 1], &ranges[half]) <= 0)
        return;
    memcpy(spare, ranges, half * sizeof *ranges);
    for (size_t left = 0, right = half, next = 0; left < half; next++) {
        bool takes_right = right < count && compare_ranges(&ranges[right], &spare[left]) < 0;
        ranges[next] = takes_right ? ranges[right++] : spare[left++];
    }
}

/* Goes outwards from range `number`, counted from 1, to the first one that ends after `address`. */
static uint32_t first_ending_after(const struct range_index *index, uint32_t number,
                                   uint64_t address)
{
    while (number && index->ranges[number - 1].end <= address)
        number = index->ranges[number - 1].outer;
    return number;
}

void range_index_sort(struct range_index *index)
{
    if (index->count == 0)
        return;
    struct indexed_range *spare = malloc((index->count / 2 + 1) * sizeof *spare);
    if (spare)
        merge_sort(index->ranges, index->count, spare);
    else
        qsort(index->ranges, index->count, sizeof *index->ranges, compare_ranges);
    free(spare);
    for (uint32_t i = 0; i < index->count; i++)
        index->ranges[i].outer = first_ending_after(index, i, index->ranges[i].end);
}

const struct indexed_range *range_index_find(const struct range_index *index, uint64_t address)
{
    size_t low = 0, high = index->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->ranges[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t number = first_ending_after(index, (uint32_t)low, address);
    return number ? &index->ranges[number - 1] : NULL;
}

void range_index_free(struct range_index *index)
{
    free(index->ranges);
    *index = (struct range_index){0};
}
