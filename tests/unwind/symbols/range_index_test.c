/* The range index against a linear search, on random ranges that nest and overlap. */
#include "unit.h"
#include "unwind/base/range_index.h"

#include <stdlib.h>

enum {
    ROUNDS = 300,
    SPACE = 200,
};

static bool is_further_in(const struct indexed_range *a, const struct indexed_range *b)
{
    if (a->start != b->start)
        return a->start > b->start;
    return a->end != b->end ? a->end < b->end : a->value > b->value;
}

static void find_gives_the_innermost_range(void **state)
{
    unsigned seed = 1;
    for (uint32_t count = 0; count < ROUNDS; count++) {
        struct indexed_range ranges[ROUNDS];
        struct range_index index = {0};
        int longest = 1 + rand_r(&seed) % SPACE;
        for (uint32_t i = 0; i < count; i++) {
            uint64_t start = rand_r(&seed) % SPACE;
            ranges[i] = (struct indexed_range){start, start + rand_r(&seed) % longest, i, 0};
            assert_true(range_index_add(&index, start, ranges[i].end, i));
        }
        range_index_sort(&index);
        for (uint64_t address = 0; address < 2 * SPACE; address++) {
            const struct indexed_range *expected = NULL;
            for (const struct indexed_range *range = ranges; range < ranges + count; range++)
                if (range->start <= address && address < range->end &&
                    (!expected || is_further_in(range, expected)))
                    expected = range;
            const struct indexed_range *found = range_index_find(&index, address);
            assert_int_equal(found ? found->value : UINT32_MAX,
                             expected ? expected->value : UINT32_MAX);
        }
        range_index_free(&index);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(find_gives_the_innermost_range)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
