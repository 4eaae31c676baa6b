/* Properties of the results file and of quoting, on seeded random input. */
#include "cli/results/results.h"
#include "cli/results/safe_text.h"
#include "cli/results/shell_line.h"
#include "unit.h"

#include <jansson.h>
#include <string.h>

enum {
    SEED = 7,
    ROUNDS = 200
};

static uint32_t below(uint32_t limit)
{
    return (uint32_t)g_random_int_range(0, (gint32)limit);
}

static uint64_t random_word(void)
{
    return (uint64_t)g_random_int() << 32 | g_random_int();
}

static char *random_bytes(void)
{
    static const char *const pieces[] = {"a",  " ",  "'", "\"", "\\",   "\n",   "$(id)",   "`",
                                         "%s", "-",  "=", "é",  "\xff", "\033", "]",       "[",
                                         "*",  "\t", "~", "#",  "!",    "7",    "\xc2\x9b"};
    GString *text = g_string_new(NULL);
    for (uint32_t count = below(6); count > 0; count--)
        if (below(4))
            g_string_append(text, pieces[below(G_N_ELEMENTS(pieces))]);
        else
            g_string_append_c(text, (char)(1 + below(255)));
    return g_string_free(text, false);
}

static const char *random_field(struct results *results)
{
    g_autofree char *text = below(4) ? random_bytes() : NULL;
    return results_intern(results, text);
}

static struct results *random_results(void)
{
    g_autofree char *argument = random_bytes();
    struct results *results = results_new("gc", (char *[]){"program", argument, NULL});
    for (uint32_t count = 1 + below(8); count > 0; count--) {
        struct result_frame frame = {random_field(results),
                                     random_field(results),
                                     random_field(results),
                                     random_field(results),
                                     count,
                                     below(9),
                                     below(3),
                                     below(2),
                                     below(2),
                                     below(2)};
        results_add_frame(results, &frame);
    }
    for (uint32_t count = below(8); count > 0; count--) {
        uint32_t frames[] = {below(results->frames->len), below(results->frames->len)};
        struct result_site site = {.id = random_word(),
                                   .hits = random_word(),
                                   .bytes = random_word(),
                                   .end = random_field(results),
                                   .stack = {frames, below(3)},
                                   .aborted_at = {frames, below(3)},
                                   .output_changed = below(2),
                                   .injections = below(3),
                                   .outcome = below(SITE_FAILED)};
        if (below(2))
            site.held = (struct result_holding){below(9999), below(99), below(9999), true};
        holding_add(&results->held, site.held);
        struct result_leak leak = {site.stack, random_word(), random_word()};
        results_add_site(results, &site);
        struct result_injection injection = {site.id, below(9), random_field(results), NULL};
        struct result_lost lost = {.type = random_field(results),
                                   .fate = random_field(results),
                                   .injection = below(3),
                                   .stack = {frames, below(3)},
                                   .used = {frames + 1, below(2)},
                                   .holder = random_field(results),
                                   .holder_stack = {frames, below(2)},
                                   .marker = random_field(results),
                                   .advice = random_field(results)};
        struct result_finding finding = {
            .kind = below(FINDING_OTHER + 1),
            .other_kind = "of a later release",
            .touched = {frames, below(3)},
            .lost = below(2) ? &lost : NULL,
            .rule = random_field(results),
            .function = random_field(results),
            .advice = random_field(results),
            .signal = (int)below(32),
            .injections = &injection,
            .injection_count = 1,
            .stack = site.stack,
            .test = {random_field(results), random_field(results), below(9)},
            .source_replay = random_field(results),
            .output = random_field(results),
            .report = random_field(results),
            .leaks = &leak,
            .leak_count = below(2),
            .leaked_bytes = below(3),
            .replay = random_field(results)};
        if (below(3) == 0)
            results_add_finding(results, &finding);
    }
    for (uint32_t count = below(5); count > 0; count--) {
        results_note_entry(results, below(2) ? "a.so" : "b.so", below(2) ? "f" : "g",
                           ENTRY_UNREACHED + below(3));
        results_add_sensitive(results, (struct result_test){"test", "a.rb", below(9)});
    }
    if (below(2))
        results_conclude(results, (int)below(3));
    return results;
}

/* Frees the results. */
static char *json_of(struct results *results)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    results_write_json(results, stream);
    fclose(stream);
    results_free(results);
    return text;
}

static bool is_json(const char *text)
{
    json_auto_t *value = json_loads(text, 0, NULL);
    return value;
}

static void results_are_valid_json_and_survive_a_round_trip(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *first = json_of(random_results()), *problem = NULL;
        assert_true(is_json(first));
        struct results *loaded = results_parse(first, strlen(first), &problem);
        assert_non_null(loaded);
        g_autofree char *second = json_of(loaded);
        assert_string_equal(first, second);
    }
}

static void a_file_cut_at_any_byte_is_called_truncated(void **state)
{
    (void)state;
    for (int round = 0; round < 4; round++) {
        g_autofree char *text = json_of(random_results());
        for (size_t size = 1; size < strlen(text) - 1; size++) {
            g_autofree char *cut = g_memdup2(text, size), *problem = NULL;
            assert_null(results_parse(cut, size, &problem));
            if (!strstr(problem, "truncated"))
                fail_msg("%s: %.*s", problem, (int)size, text);
        }
    }
}

static void a_damaged_file_is_read_only_if_it_is_still_json(void **state)
{
    (void)state;
    for (int round = 0; round < 20 * ROUNDS; round++) {
        static const char damage[] = "[]{}\",:\\-9e \xff";
        g_autofree char *text = json_of(random_results()), *problem = NULL;
        text[below((uint32_t)strlen(text))] = damage[below(sizeof damage - 1)];
        struct results *loaded = results_parse(text, strlen(text), &problem);
        assert_true(loaded ? is_json(text) : problem != NULL);
        results_free(loaded);
    }
}

static void assert_one_printable_line(const char *text)
{
    assert_true(g_utf8_validate(text, -1, NULL));
    for (; *text; text = g_utf8_next_char(text))
        assert_false(g_unichar_iscntrl(g_utf8_get_char(text)));
}

static void safe_text_is_printable_and_keeps_what_was(void **state)
{
    (void)state;
    for (int round = 0; round < 10 * ROUNDS; round++) {
        g_autofree char *bytes = random_bytes(), *text = safe_text(bytes, TEXT_LINE);
        assert_one_printable_line(text);
    }
    g_autofree char *text = safe_text("é\xc3\n\033[0m€", TEXT_LINES);
    assert_string_equal(text, "é\\xc3\n\\x1b[0m€");
}

static void shells_get_the_very_same_arguments(void **state)
{
    (void)state;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(GString) expected = g_string_new(NULL);
    g_strv_builder_add_many(builder, "printf", "<%s>", NULL);
    for (int round = 0; round < 5 * ROUNDS; round++) {
        g_autofree char *word = random_bytes();
        g_strv_builder_add(builder, word);
        g_string_append_printf(expected, "<%s>", word);
    }
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autofree char *line = shell_line(words);
    assert_one_printable_line(line);
    for (char **shell = (char *[]){"sh", "bash", NULL}; *shell; shell++) {
        g_autofree char *output = NULL;
        assert_true(g_spawn_sync(NULL, (char *[]){*shell, "-c", line, NULL}, NULL,
                                 G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, NULL, NULL));
        assert_string_equal(output, expected->str);
    }
}

static void add_oom_crash(struct results *results, uint64_t site, const char *caller)
{
    uint32_t frames[] = {
        results_add_frame(results, &(struct result_frame){.module = "/lib/libc.so.6"}),
        results_add_frame(results, &(struct result_frame){.function = caller}),
    };
    g_autofree char *replay = g_strdup_printf("replay %d", (int)site);
    struct result_injection injection = {site, 1, INJECTION_FAIL, replay};
    results_add_finding(results, &(struct result_finding){.injections = &injection,
                                                          .injection_count = 1,
                                                          .stack = {frames, 2},
                                                          .replay = replay});
}

static void oom_crashes_group_by_the_caller_of_libc_in_any_order(void **state)
{
    (void)state;
    struct results *results = results_new("oom", NULL);
    add_oom_crash(results, 5, "copy");
    add_oom_crash(results, 4, "print");
    add_oom_crash(results, 3, "copy");
    add_oom_crash(results, 9, "copy");
    add_oom_crash(results, 5, "copy");
    assert_int_equal(results->findings->len, 2);
    assert_int_equal(results_finding(results, 0)->injection_count, 3);
    assert_string_equal(results_finding(results, 0)->replay, "replay 3");
    results_free(results);
}

int main(void)
{
    g_random_set_seed(SEED);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_valid_json_and_survive_a_round_trip),
        cmocka_unit_test(a_file_cut_at_any_byte_is_called_truncated),
        cmocka_unit_test(a_damaged_file_is_read_only_if_it_is_still_json),
        cmocka_unit_test(safe_text_is_printable_and_keeps_what_was),
        cmocka_unit_test(shells_get_the_very_same_arguments),
        cmocka_unit_test(oom_crashes_group_by_the_caller_of_libc_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
