/* Seen lists and suppressions, through their files. */
#include "cli/results/seen_list.h"
#include "cli/results/suppressions.h"
#include "unit.h"

#include <unistd.h>

static char *path;

static void write_file(const char *text)
{
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

static bool is_seen(const char *file, const char *mode, uint64_t site)
{
    struct seen_list *list = seen_list_load(file, mode);
    assert_non_null(list);
    bool seen = seen_list_has(list, site);
    seen_list_free(list);
    return seen;
}

static void a_stored_seen_list_opens_and_keeps_modes_apart(void **state)
{
    (void)state;
    g_autofree char *stored = g_strconcat(getenv("SOURCE"), "/tests/cli/stored/seen-1.txt", NULL);
    assert_true(is_seen(stored, "gc", 0xc3));
    assert_true(is_seen(stored, "oom", 0));
    assert_true(is_seen(stored, "oom", 0x9f2c41d07b6e13aa));
    assert_false(is_seen(stored, "gc", 0x9f2c41d07b6e13aa));
}

static void a_site_is_seen_exactly_if_its_last_test_passed(void **state)
{
    (void)state;
    enum {
        SITES = 16
    };
    bool passed[SITES] = {0};
    unlink(path);
    for (int round = 0; round < 12; round++) {
        struct results *results = results_new("oom", NULL);
        for (uint64_t i = 0; i < SITES; i++) {
            enum site_outcome outcome = g_random_int_range(0, SITE_FAILED + 1);
            results_add_site(results, &(struct result_site){.id = i << 60, .outcome = outcome});
            if (outcome != SITE_UNTESTED)
                passed[i] =
                    outcome == SITE_PASSED || outcome == SITE_ERROR_EXIT || outcome == SITE_ABORTED;
        }
        assert_true(seen_list_update(path, results));
        results_free(results);
        for (uint64_t i = 0; i < SITES; i++)
            assert_int_equal(is_seen(path, "oom", i << 60), passed[i]);
    }
}

static void a_foreign_newer_or_cut_seen_list_is_refused_and_kept(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "{\"format\":1}\n",
        "stackshake-seen format 2 id-scheme 1\n",
        "stackshake-seen format 1 id-scheme 2\n",
        "stackshake-seen format 1 id-sch",
        "stackshake-seen format 1 id-scheme 1\noom 9f2c41d0",
    };
    struct results *results = results_new("oom", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        write_file(texts[i]);
        assert_false(seen_list_update(path, results));
        g_autofree char *kept = NULL;
        assert_true(g_file_get_contents(path, &kept, NULL, NULL));
        assert_string_equal(kept, texts[i]);
    }
    results_free(results);
}

static bool suppresses(const char *text, struct result_frame frame)
{
    write_file(text);
    struct suppressions *suppressions = suppressions_load((char *[]){path, NULL});
    assert_non_null(suppressions);
    struct results *results = results_new("gc", NULL);
    uint32_t frames[] = {results_add_frame(results, &(struct result_frame){0}),
                         results_add_frame(results, &frame)};
    bool matched = suppressions_match(suppressions, results, (struct result_stack){frames, 2});
    results_free(results);
    suppressions_free(suppressions);
    return matched;
}

static void suppressions_match_functions_and_modules_of_any_frame(void **state)
{
    (void)state;
    struct result_frame native = {.function = "xml::parse(char*)", .module = "/lib/libxml2.so.2"};
    struct result_frame managed = {
        .function = "Row#[]=", .file = "/app/row.rb", .kind = RESULT_FRAME_MANAGED};
    assert_true(suppresses("function:xml::parse", native));
    assert_true(suppresses("\xef\xbb\xbf# known\r\n\r\n Function : xml::* # why\r\n", native));
    assert_true(suppresses("module:libxml2.so*", native));
    assert_true(suppresses("module:/lib/*", native));
    assert_true(suppresses("function:Row#[]=", managed));
    assert_true(suppresses("module:row.rb", managed));
    assert_false(suppresses("function:xml\nfunction:libxml2*\nmodule:xml::*", native));
    assert_false(suppresses("#function:*", native));
}

static void a_suppression_of_no_known_kind_is_refused(void **state)
{
    (void)state;
    for (char **text = (char *[]){"parse", "xml::parse", "module:", "function:caf\xe9", NULL};
         *text; text++) {
        write_file(*text);
        assert_null(suppressions_load((char *[]){path, NULL}));
    }
}

int main(void)
{
    g_random_set_seed(7);
    close(g_file_open_tmp(NULL, &path, NULL));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stored_seen_list_opens_and_keeps_modes_apart),
        cmocka_unit_test(a_site_is_seen_exactly_if_its_last_test_passed),
        cmocka_unit_test(a_foreign_newer_or_cut_seen_list_is_refused_and_kept),
        cmocka_unit_test(suppressions_match_functions_and_modules_of_any_frame),
        cmocka_unit_test(a_suppression_of_no_known_kind_is_refused),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failures;
}
