/* Restoring frames and traces through the mapping in mapping_sample.txt. */
#include "dex_exercise.h"
#include "unit.h"

#include <glib.h>
#include <stackshake/dex.h>

enum {
    MUTATIONS = 5000
};

static char *sample;
static size_t sample_size;
static struct shake_mapping *mapping;

static int parse_sample(void **state)
{
    if (g_file_get_contents(MAPPING_SAMPLE, &sample, &sample_size, NULL))
        mapping = shake_mapping_parse(sample, strcspn(sample, "\f"), NULL);
    return mapping == NULL;
}

static void describe(void *text, const struct shake_source_frame *frame)
{
    g_string_append_printf(text, "%u %s.%s %s:%u; ", frame->reading, frame->class_name,
                           frame->method, frame->file ? frame->file : "?", frame->line);
}

static void assert_restores(const char *class_name, const char *method, uint32_t line,
                            size_t readings, const char *want)
{
    static uint32_t carry;
    g_autoptr(GString) text = g_string_new(NULL);
    assert_int_equal(
        shake_mapping_restore(mapping, class_name, method, line, &carry, describe, text), readings);
    assert_string_equal(text->str, want);
}

static void assert_retraces(const char *trace, const char *want)
{
    g_autofree char *text = NULL;
    size_t size;
    FILE *input = fmemopen((void *)trace, strlen(trace), "r"),
         *output = open_memstream(&text, &size);
    assert_true(shake_mapping_retrace(mapping, input, output, NULL));
    fclose(output);
    fclose(input);
    assert_string_equal(text, want);
}

static void a_line_gives_its_inlined_calls(void **state)
{
    assert_restores("a", "a", 2, 1, "0 shop.Price.cents ?:41; 0 shop.Cart.total Cart.kt:12; ");
    assert_restores("a", "a", 8, 1, "0 shop.Cart.total Cart.kt:13; ");
}

static void what_the_mapping_lacks_is_kept(void **state)
{
    assert_restores("a", "a", 99, 1, "0 shop.Cart.a Cart.kt:99; ");
    assert_restores("f", "z", 4, 1, "0 shop.PriceKt.z ?:4; ");
    assert_restores("unknown", "a", 1, 0, "");
}

static void an_ambiguous_frame_has_every_reading(void **state)
{
    assert_restores("a", "b", 7, 2, "0 shop.Cart.open Cart.kt:7; 1 shop.Cart.close Cart.kt:7; ");
    assert_restores("a", "c", 1, 2, "0 shop.Cart.clear Cart.kt:50; 1 shop.Cart.clear Cart.kt:51; ");
    assert_restores("a", "a", 0, 2, "0 shop.Cart.total Cart.kt:0; 1 shop.Cart.add Cart.kt:0; ");
}

static void made_up_methods_are_left_out(void **state)
{
    assert_restores("c", "run", 1, 1, "0 shop.Cart.lambda$0 Cart.kt:70; ");
    assert_restores("c", "run", 2, 1, "");
}

static void an_outline_gives_its_line_to_the_caller(void **state)
{
    assert_restores("b", "a", 2, 1, "");
    assert_restores("a", "a", 10, 1, "0 shop.Cart.add Cart.kt:31; ");
    assert_restores("a", "a", 10, 1, "0 shop.Cart.add Cart.kt:0; ");
}

static void a_trace_is_rewritten_in_place(void **state)
{
    assert_retraces(strchr(sample, '\f') + 2, "Caused by: shop.Empty: no items\n"
                                              "\tat shop.Cart.total(Cart.kt:12)\n"
                                              "\tat shop.Cart.add(Cart.kt:30)\n"
                                              "\tat app/shop.Cart.close(Cart.kt)\n"
                                              "\t<OR> at app/shop.Cart.open(Cart.kt)\n"
                                              "\tat shop.Cart.lambda$0(Cart.kt:70)\n");
    assert_retraces("E Logcat : java.lang.Error: d.e: a\r\nE Logcat : \tat f.g(SourceFile:3) x",
                    "E Logcat : java.lang.Error: shop.Empty: a\n"
                    "E Logcat : \tat shop.PriceKt.g(Price.kt:3) x\n");
}

static void a_malformed_line_is_refused_at_its_offset(void **state)
{
    const char *lines[] = {"no arrow",
                           "b -> c",
                           " -> c:",
                           " 1:void f( -> a",
                           " 1:2 void f() -> a",
                           " void f():x -> a",
                           " 1:99999999999:void f() -> a"};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autofree char *text = g_strconcat("A -> a:\r\n", lines[i], NULL);
        struct shake_format_error error;
        assert_null(shake_mapping_parse(text, strlen(text), &error));
        assert_int_equal(error.offset, 9);
    }
}

static void damaged_text_is_refused_or_consistent(void **state)
{
    static const char likely[] = "0129:(). \n#{}'\"\\a$->";
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    size_t refusals = 0;
    for (int round = 0; round < MUTATIONS; round++) {
        size_t size = round % 4 ? sample_size : 1 + g_rand_int(random) % sample_size;
        g_autofree uint8_t *damaged = g_memdup2(sample, size);
        for (int changes = 1 + round % 5; changes > 0; changes--)
            damaged[g_rand_int(random) % size] = likely[g_rand_int(random) % sizeof likely];
        refusals += !exercise_mapping(damaged, size);
    }
    assert_in_range(refusals, MUTATIONS / 10, MUTATIONS - MUTATIONS / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_gives_its_inlined_calls),
        cmocka_unit_test(what_the_mapping_lacks_is_kept),
        cmocka_unit_test(an_ambiguous_frame_has_every_reading),
        cmocka_unit_test(made_up_methods_are_left_out),
        cmocka_unit_test(an_outline_gives_its_line_to_the_caller),
        cmocka_unit_test(a_trace_is_rewritten_in_place),
        cmocka_unit_test(a_malformed_line_is_refused_at_its_offset),
        cmocka_unit_test(damaged_text_is_refused_or_consistent),
    };
    return cmocka_run_group_tests(tests, parse_sample, NULL);
}
