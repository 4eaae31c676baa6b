/* The line table against the rows from which random programs were made, whole and damaged. */
#include "unit.h"
#include "unwind/symbols/line_table.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
    ROUNDS = 200,
    SEQUENCES = 4,
    SEQUENCE_SPACE = 2000, /* each has addresses of its own; the first was dropped */
    SPACE = SEQUENCES * SEQUENCE_SPACE,
    FIRST_SPECIAL = 14,
    UNKNOWN_OPCODE = 13,
};

struct sample {
    unsigned seed, version;
    int line_base, line_range;
    uint8_t bytes[1 << 16];
    size_t size;
    struct line_row expected[SPACE]; /* by address; line 0 where there is none */
};

static int below(struct sample *sample, int limit)
{
    return rand_r(&sample->seed) % limit;
}

static void put(struct sample *sample, const void *bytes, size_t size)
{
    memcpy(sample->bytes + sample->size, bytes, size);
    sample->size += size;
}

#define PUT(sample, ...) put(sample, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

/* Two bytes of LEB128, for a number within 8,191 of zero. */
#define LEB(number) 0x80 | ((number)&0x7f), (number) >> 7 & 0x7f

static void end_length(struct sample *sample, size_t at)
{
    uint32_t length = sample->size - at - sizeof length;
    memcpy(sample->bytes + at, &length, sizeof length);
}

static void put_header(struct sample *sample)
{
    PUT(sample, 0, 0, 0, 0, sample->version, 0);
    if (sample->version >= 5)
        PUT(sample, 8, 0);
    size_t length_at = sample->size;
    PUT(sample, 0, 0, 0, 0, 1);
    if (sample->version >= 4)
        PUT(sample, 1);
    PUT(sample, 1, sample->line_base, sample->line_range, FIRST_SPECIAL);
    PUT(sample, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 2);
    if (sample->version >= 5) {
        PUT(sample, 1, DW_LNCT_path, DW_FORM_string, 2, '/', 0, 'd', 0);
        PUT(sample, 2, DW_LNCT_directory_index, DW_FORM_udata, DW_LNCT_path, DW_FORM_string);
        PUT(sample, 2, 0, 'a', 0, 1, 'f', 0);
    } else {
        PUT(sample, 'd', 0, 0, 'f', 0, 1, 0, 0, 0);
    }
    end_length(sample, length_at);
}

/* Moves `row` on by one of the ways that the opcodes offer, and makes it a row. */
static void put_row(struct sample *sample, struct line_row *row)
{
    int bytes = below(sample, 4), lines = below(sample, 2001) - 1000;
    switch (below(sample, 8)) {
    case 0:
        row->file = below(sample, 300);
        PUT(sample, DW_LNS_set_file, LEB(row->file), DW_LNS_advance_line, LEB(lines));
        PUT(sample, DW_LNS_advance_pc, bytes, DW_LNS_copy);
        break;
    case 1:
        PUT(sample, UNKNOWN_OPCODE, LEB(lines), 1, 0, 2, DW_LNE_set_discriminator, 1);
        PUT(sample, DW_LNS_const_add_pc, DW_LNS_fixed_advance_pc, bytes, 0, DW_LNS_copy);
        bytes += (255 - FIRST_SPECIAL) / sample->line_range;
        lines = 0;
        break;
    default:
        lines = below(sample, sample->line_range);
        PUT(sample, FIRST_SPECIAL + bytes * sample->line_range + lines);
        lines += sample->line_base;
    }
    row->address += bytes;
    row->line += lines;
}

static void put_sequence(struct sample *sample, uint64_t start)
{
    struct line_row row = {start, 1, 1}, last = {.address = start};
    PUT(sample, 0, 1 + sizeof start, DW_LNE_set_address);
    put(sample, &start, sizeof start);
    for (uint64_t end = start + below(sample, SEQUENCE_SPACE - 200); row.address <= end;
         last = row) {
        put_row(sample, &row);
        for (uint64_t at = last.address; at < row.address && start; at++)
            sample->expected[at] = last;
    }
    PUT(sample, 0, 1, DW_LNE_end_sequence);
}

static struct sample *make_sample(unsigned seed)
{
    struct sample *sample = calloc(1, sizeof *sample);
    sample->seed = seed;
    sample->version = 2 + below(sample, 4);
    sample->line_base = -below(sample, 10);
    sample->line_range = 4 + below(sample, 50);
    put_header(sample);
    for (unsigned i = 0; i < SEQUENCES; i++)
        put_sequence(sample, (uint64_t)(3 * i + seed) % SEQUENCES * SEQUENCE_SPACE);
    end_length(sample, 0);
    return sample;
}

static struct line_table read_table(const void *bytes, size_t size)
{
    struct indexed_range range = {.start = SEQUENCE_SPACE, .end = SPACE};
    struct line_table table = {0};
    line_table_read(&table, &(struct line_sections){.lines = cursor_over(bytes, size)}, 0,
                    &(struct range_index){&range, 1});
    return table;
}

static void every_address_gets_its_row(void **state)
{
    for (unsigned seed = 1; seed <= ROUNDS; seed++) {
        struct sample *sample = make_sample(seed);
        struct line_table table = read_table(sample->bytes, sample->size);
        assert_int_equal(table.header.file_count, 2);
        assert_string_equal(table.header.files[1].name, "f");
        assert_string_equal(table.header.folders[table.header.files[1].folder].name, "d");
        for (uint64_t address = 0; address < SPACE; address++) {
            struct line_row row = {0};
            line_table_find(&table, address, &row);
            assert_int_equal(row.line, sample->expected[address].line);
            assert_int_equal(row.file, sample->expected[address].file);
        }
        line_table_free(&table);
        free(sample);
    }
}

static void damaged_program_is_read_within_its_bytes(void **state)
{
    for (unsigned seed = 1; seed <= 10 * ROUNDS; seed++) {
        struct sample *sample = make_sample(seed);
        sample->size = 5 + below(sample, (int)sample->size - 4) / (seed % 2 ? 1 : 50);
        end_length(sample, 0);
        uint8_t *bytes = memcpy(malloc(sample->size), sample->bytes, sample->size);
        for (int left = below(sample, 4); left > 0; left--)
            bytes[below(sample, (int)sample->size)] = below(sample, 256);
        struct line_table table = read_table(bytes, sample->size);
        struct line_row row;
        for (uint64_t address = 0; address < SPACE; address += 37)
            if (line_table_find(&table, address, &row))
                assert_true(row.address <= address);
        line_table_free(&table);
        free(bytes);
        free(sample);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_address_gets_its_row),
        cmocka_unit_test(damaged_program_is_read_within_its_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
