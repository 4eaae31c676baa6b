/* Random tables of Go functions give back their flags, and damaged ones are read within bounds. */
#include "unit.h"

#include "unwind/cfi/go_functions.h"

#include <stdlib.h>

enum {
    CASES = 300,
    FUNCTIONS = 20,
    GO_ASSEMBLY = 1 << 2, /* a flag that says nothing about the stack */
};

struct go_table {
    uint32_t magic, sizes;
    uint64_t count, others[6], list_place;
    struct {
        uint32_t start, record;
    } list[FUNCTIONS + 1];
    uint8_t records[FUNCTIONS][44];
};

static struct go_table random_table(unsigned *seed, unsigned flags[FUNCTIONS])
{
    bool is_1_20 = rand_r(seed) % 2;
    struct go_table table = {.magic = 0xfffffff0 + is_1_20,
                             .count = FUNCTIONS,
                             .list_place = offsetof(struct go_table, list)};
    table.list[0].start = 1 + rand_r(seed) % 99;
    for (size_t i = 0; i < FUNCTIONS; i++) {
        table.list[i + 1].start = table.list[i].start + 1 + rand_r(seed) % 99;
        table.list[i].record = table.records[i] - (uint8_t *)table.list;
        flags[i] = rand_r(seed) % 4;
        table.records[i][is_1_20 ? 41 : 37] = flags[i] | GO_ASSEMBLY;
    }
    return table;
}

static void each_function_has_its_flags_from_start_to_end(void **state)
{
    for (unsigned number = 0; number < CASES; number++) {
        unsigned seed = number, flags[FUNCTIONS];
        struct go_table table = random_table(&seed, flags);
        struct cursor bytes = cursor_over(&table, sizeof table);
        for (size_t i = 0; i < FUNCTIONS; i++) {
            assert_int_equal(go_function_flags(bytes, table.list[i].start), flags[i]);
            assert_int_equal(go_function_flags(bytes, table.list[i + 1].start - 1), flags[i]);
        }
        assert_int_equal(go_function_flags(bytes, table.list[0].start - 1), 0);
        assert_int_equal(go_function_flags(bytes, table.list[FUNCTIONS].start), 0);
        table.magic = 0xfffffffa; /* Go 1.16 */
        assert_int_equal(go_function_flags(bytes, table.list[0].start), GO_WRITES_SP);
    }
}

static void damaged_table_is_read_within_its_bounds(void **state)
{
    for (unsigned number = 0; number < 30 * CASES; number++) {
        unsigned seed = number, flags[FUNCTIONS];
        struct go_table table = random_table(&seed, flags);
        size_t size = 1 + rand_r(&seed) % sizeof table;
        uint8_t *bytes = memcpy(malloc(size), &table, size);
        for (int i = 0; i < 4; i++)
            bytes[rand_r(&seed) % size] = rand_r(&seed);
        assert_in_range(go_function_flags(cursor_over(bytes, size), rand_r(&seed) % 1200), 0,
                        GO_TOP_FRAME | GO_WRITES_SP);
        free(bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_function_has_its_flags_from_start_to_end),
        cmocka_unit_test(damaged_table_is_read_within_its_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
