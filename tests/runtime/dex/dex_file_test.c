/* Looking up addresses in DEX files, and surviving damaged ones. */
#include "dex_exercise.h"
#include "unit.h"

#include <glib.h>
#include <stackshake/dex.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MUTATIONS = 3000
};

struct sample {
    char *bytes;
    size_t size;
    struct shake_dex *dex;
};

static struct sample open_sample(const char *name)
{
    struct sample sample;
    g_autofree char *path = g_build_filename(SAMPLES, name, NULL);
    assert_true(g_file_get_contents(path, &sample.bytes, &sample.size, NULL));
    sample.dex = shake_dex_open(sample.bytes, sample.size, 0, NULL);
    assert_non_null(sample.dex);
    return sample;
}

static void close_sample(struct sample sample)
{
    shake_dex_close(sample.dex);
    g_free(sample.bytes);
}

static const struct shake_dex_method *method_named(const struct shake_dex *dex, const char *wanted)
{
    const struct shake_dex_method *method;
    char name[100];
    for (size_t i = 0; (method = shake_dex_method(dex, i)); i++) {
        shake_dex_method_name(dex, method, SHAKE_DEX_NAME_JAVA, name, sizeof name);
        if (strcmp(name, wanted) == 0)
            break;
    }
    assert_non_null(method);
    return method;
}

static void an_address_is_in_the_method_whose_code_holds_it(void **state)
{
    struct sample sample = open_sample("sample.dex");
    for (char *address = sample.bytes; address <= sample.bytes + sample.size; address++) {
        const struct shake_dex_method *holder = NULL, *method;
        for (size_t i = 0; (method = shake_dex_method(sample.dex, i)); i++)
            if (method->code && address >= (char *)method->code &&
                address < (char *)(method->code + method->code_units))
                holder = method;
        uint32_t pc;
        assert_ptr_equal(shake_dex_method_at(sample.dex, address, &pc), holder);
        if (holder)
            assert_int_equal(pc, (address - (char *)holder->code) / 2);
    }
    close_sample(sample);
}

static void a_pc_has_the_last_line_and_file_given_before_it(void **state)
{
    static const uint32_t lines[] = {11, 11, 11, 400, 12, 0};
    struct sample sample = open_sample("sample.dex");
    const struct shake_dex_method *method =
        method_named(sample.dex, "sample.Lines.twoLinesAtOnePc");
    for (uint32_t pc = 0; pc < G_N_ELEMENTS(lines); pc++) {
        const char *file;
        assert_int_equal(shake_dex_line(sample.dex, method, pc, &file), lines[pc]);
        assert_string_equal(file, pc == 4 ? "Inlined.kt" : "Lines.java");
    }
    close_sample(sample);
}

static void count_position(void *count, uint32_t pc, uint32_t line)
{
    assert_int_equal(line, pc + 1);
    ++*(size_t *)count;
}

/* The shared item ends the file, and all but its start lies in a page that cannot be read. */
static void a_look_up_reads_only_the_start_of_a_shared_item(void **state)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), hidden = 980;
    struct sample sample = open_sample("shared.dex");
    size_t length = (sample.size / page + 2) * page;
    char *pages = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *copy = pages + length - page - ((sample.size - hidden) & ~3UL);
    struct shake_dex *dex =
        shake_dex_open(memcpy(copy, sample.bytes, sample.size), sample.size, 0, NULL);
    assert_int_equal(mprotect(pages + length - page, page, PROT_NONE), 0);

    const struct shake_dex_method *method = method_named(dex, "sample.Lines.twoLinesAtOnePc");
    size_t count = 0;
    assert_int_equal(shake_dex_line(dex, method, 3, NULL), 4);
    assert_true(shake_dex_positions(dex, method, count_position, &count, NULL));
    assert_int_equal(count, 5);
    shake_dex_close(dex);
    munmap(pages, length);
    close_sample(sample);
}

static void names_are_utf8_on_one_line_and_cut_to_fit(void **state)
{
    struct sample sample = open_sample("sample.dex");
    const struct shake_dex_method *method = method_named(sample.dex, "sample.Lines.endsInTable");
    char *stored = (char *)shake_dex_method_id(sample.dex, method->id, NULL, NULL), name[40];
    g_strlcpy(stored, "\xed\xa0\xbd\xed\xb8\x80\t", sizeof "endsInTable");
    shake_dex_method_name(sample.dex, method, SHAKE_DEX_NAME_SMALI, name, sizeof name);
    assert_string_equal(name, "Lsample/Lines;->\U0001F600\\x09(I)V");
    assert_int_equal(shake_dex_method_name(sample.dex, method, SHAKE_DEX_NAME_JAVA, name, 7), 21);
    assert_string_equal(name, "sample");
    close_sample(sample);
}

static void opcode_names_are_at_their_numbers(void **state)
{
    assert_string_equal(shake_dex_opcode_name(0x3d), "if-lez");
    assert_null(shake_dex_opcode_name(0x3e));
    assert_string_equal(shake_dex_opcode_name(0x72), "invoke-interface");
    assert_string_equal(shake_dex_opcode_name(0x90), "add-int");
    assert_string_equal(shake_dex_opcode_name(0xcf), "rem-double/2addr");
    assert_string_equal(shake_dex_opcode_name(0xe2), "ushr-int/lit8");
    assert_null(shake_dex_opcode_name(0xe3));
    assert_string_equal(shake_dex_opcode_name(0xfb), "invoke-polymorphic/range");
}

static void a_branch_into_an_instruction_is_refused_at_its_offset(void **state)
{
    struct sample sample = open_sample("sample.dex");
    const struct shake_dex_method *method = method_named(sample.dex, "sample.Flow.<init>");
    uint16_t *branch = (uint16_t *)method->code + 1;
    struct shake_format_error error;
    branch[1] = 1;
    assert_null(shake_dex_register_map(sample.dex, method, &error));
    assert_int_equal(error.offset, (char *)branch - sample.bytes);
    close_sample(sample);
}

static void a_damaged_file_is_refused_or_consistent(void **state)
{
    const char *names[] = {"sample.dex", "shared.dex", "container.dex", "sample.odex"};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct sample sample = open_sample(names[i]);
        size_t refusals = 0;
        assert_true(exercise_dex((uint8_t *)sample.bytes, sample.size));
        for (int round = 0; round < MUTATIONS; round++) {
            size_t size = round % 20 ? sample.size : (size_t)g_rand_int_range(random, 1, 2000);
            g_autofree uint8_t *damaged = g_memdup2(sample.bytes, size);
            for (int changes = 1 + round % 3; changes > 0; changes--)
                damaged[g_rand_int(random) % size] = g_rand_int(random) >> round % 32;
            refusals += !exercise_dex(damaged, size);
        }
        assert_in_range(refusals, MUTATIONS / 10, MUTATIONS - 1);
        close_sample(sample);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_is_in_the_method_whose_code_holds_it),
        cmocka_unit_test(a_pc_has_the_last_line_and_file_given_before_it),
        cmocka_unit_test(a_look_up_reads_only_the_start_of_a_shared_item),
        cmocka_unit_test(names_are_utf8_on_one_line_and_cut_to_fit),
        cmocka_unit_test(opcode_names_are_at_their_numbers),
        cmocka_unit_test(a_branch_into_an_instruction_is_refused_at_its_offset),
        cmocka_unit_test(a_damaged_file_is_refused_or_consistent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
