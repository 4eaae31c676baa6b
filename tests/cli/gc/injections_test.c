/* Properties of lists of injections, on seeded random ones. */
#include "unit.h"

#include "cli/gc/minimise.h"
#include "cli/table/injection_list.h"

enum {
    SEED = 20240611,
    TRIALS = 300,
};

static GArray *random_list(GRand *random, int length)
{
    GArray *list = injection_list_new();
    for (int i = 0; i < length; i++) {
        struct listed_injection injection = {.site = (uint64_t)g_rand_int(random) << 32 | (guint)i};
        if (g_rand_int_range(random, 0, 5)) {
            injection.hit = 1U << g_rand_int_range(random, 0, 30);
            injection.collections = (uint32_t)g_rand_int_range(random, 0, 8);
        }
        g_array_append_val(list, injection);
    }
    return list;
}

static void assert_lists_equal(const GArray *one, const GArray *other)
{
    assert_int_equal(one->len, other->len);
    assert_memory_equal(one->data, other->data, one->len * sizeof(struct listed_injection));
}

static void text_gives_back_the_list(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(GArray) list = random_list(random, g_rand_int_range(random, 1, 6));
        g_autofree char *text = injection_list_text(list);
        g_autoptr(GArray) parsed = injection_list_new();
        assert_true(injection_list_parse(parsed, text));
        assert_lists_equal(parsed, list);
    }
}

static void bad_text_is_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "",
        "12",
        "0123456789abcdef,",
        "0123456789abcdef:",
        "0123456789abcdef:3",
        "0123456789abcdef:0",
        "0123456789abcdef:2147483648",
        "0123456789abcdef:1:",
        "0123456789abcdef:1:full",
        "0123456789abcdef:1:major:x",
    };
    g_autoptr(GArray) list = injection_list_new();
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_false(injection_list_parse(list, texts[i]));
}

/* A bug that shows when all of `needed` take place. */
struct bug {
    GArray *needed;
    unsigned tests;
};

static bool shows(const GArray *injections, void *context)
{
    struct bug *bug = context;
    guint found = 0;
    for (guint i = 0; i < injections->len && found < bug->needed->len; i++)
        found +=
            injection_list_at(injections, i)->site == injection_list_at(bug->needed, found)->site;
    bug->tests++;
    return found == bug->needed->len;
}

static void minimise_finds_exactly_what_is_needed_in_few_runs(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int trial = 0; trial < TRIALS; trial++) {
        int length = g_rand_int_range(random, 1, trial % 2 ? 2000 : 10);
        g_autoptr(GArray) all = random_list(random, length);
        g_autoptr(GArray) needed = injection_list_new();
        for (int next = 0; next < length && needed->len <= (guint)trial % 4; next++) {
            next = g_rand_int_range(random, next, length);
            g_array_append_val(needed, *injection_list_at(all, (size_t)next));
        }
        struct bug bug = {needed, 0};
        g_autoptr(GArray) result = minimise(all, shows, &bug);
        assert_lists_equal(result, needed);
        assert_in_range(bug.tests, 0, needed->len * (2 * g_bit_storage((gulong)length) + 2));
    }
}

static bool never_shows(const GArray *injections, void *tests)
{
    (void)injections;
    ++*(unsigned *)tests;
    return false;
}

static void minimise_soon_gives_up_on_a_failure_that_does_not_repeat(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(GArray) all = random_list(random, 10000);
    unsigned tests = 0;
    g_autoptr(GArray) result = minimise(all, never_shows, &tests);
    assert_int_equal(result->len, 0);
    assert_in_range(tests, 1, 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_gives_back_the_list),
        cmocka_unit_test(bad_text_is_refused),
        cmocka_unit_test(minimise_finds_exactly_what_is_needed_in_few_runs),
        cmocka_unit_test(minimise_soon_gives_up_on_a_failure_that_does_not_repeat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
