/* Random /proc maps and perf maps give back what they were written from. */
#include "unit.h"

#include "unwind/base/memory.h"
#include "unwind/jit/perf_map.h"
#include "unwind/space/maps.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CASES = 300,
    LINES = 20
};

static const char *const names[] = {"", "[stack]", "/usr/lib/libc.so.6", "/memfd:x (deleted)",
                                    "/home/zo\xc3\xab/my  plugin (v1).so"};

static void mappings_are_read_back_past_damaged_lines(void **state)
{
    for (unsigned number = 0; number < CASES; number++) {
        unsigned seed = number;
        struct mapping written[LINES];
        char *text;
        size_t size;
        FILE *stream = open_memstream(&text, &size);
        uintptr_t address = (uintptr_t)rand_r(&seed) * MIN_PAGE_BYTES;
        for (struct mapping *each = written; each < written + LINES; address = each++->end) {
            each->start = address + rand_r(&seed) % 2 * MIN_PAGE_BYTES;
            each->end = each->start + (1 + rand_r(&seed) % 9) * MIN_PAGE_BYTES;
            each->inode = (uint64_t)rand_r(&seed) << rand_r(&seed) % 32;
            each->name = names[rand_r(&seed) % 5];
            each->is_executable = rand_r(&seed) % 2;
            fprintf(stream, "%08lx-%08lx r-%cp 00001000 fe:01 %lu %*s%s\n", each->start, each->end,
                    each->is_executable ? 'x' : '-', each->inode, rand_r(&seed) % 20, "",
                    each->name);
            if (rand_r(&seed) % 4 == 0)
                fprintf(stream, "%.*s\n", rand_r(&seed) % 40, "0-1000 rw-p 00000000 00:00 0");
        }
        fclose(stream);

        struct maps maps;
        assert_true(maps_parse(&maps, text));
        assert_int_equal(maps.count, LINES);
        for (const struct mapping *each = written; each < written + LINES; each++) {
            const struct mapping *found = maps_find(&maps, each->end - 1);
            assert_non_null(found);
            assert_int_equal(found->start, each->start);
            assert_int_equal(found->inode, each->inode);
            assert_int_equal(found->is_executable, each->is_executable);
            assert_string_equal(found->name, each->name);
        }
        assert_null(maps_find(&maps, address));
        maps_free(&maps);
    }
}

static void perf_map_keeps_the_lines_that_no_later_one_overlaps(void **state)
{
    for (unsigned number = 0; number < CASES; number++) {
        unsigned seed = number;
        struct range written[LINES];
        struct range_map map = {0};
        for (int i = 0; i < LINES; i++) {
            char line[64];
            written[i].start = (uintptr_t)rand_r(&seed) % 1000;
            written[i].end = written[i].start + 1 + rand_r(&seed) % 50;
            int size = snprintf(line, sizeof line, "%lx %lx method %d\nunfinish", written[i].start,
                                written[i].end - written[i].start, i);
            assert_int_equal(perf_map_parse(&map, line, size), size - strlen("unfinish"));
        }
        for (int i = 0; i < LINES; i++) {
            bool is_kept = true;
            for (int k = i + 1; k < LINES; k++)
                is_kept &= written[k].end <= written[i].start || written[k].start >= written[i].end;
            char name[32];
            snprintf(name, sizeof name, "method %d", i);
            const struct range *found =
                range_map_find(&map, written[i].start, written[i].start + 1);
            assert_int_equal(found && strcmp(found->value, name) == 0, is_kept);
        }
        perf_map_clear(&map);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mappings_are_read_back_past_damaged_lines),
        cmocka_unit_test(perf_map_keeps_the_lines_that_no_later_one_overlaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
