/* The tests still run, but their failing is passed over. */
#include "failing_tests.h"

#include "cli/base/message.h"
#include "cli/results/safe_text.h"
#include "cli/results/tests.h"

#include <string.h>

enum {
    MAX_NAMES = 10 /* in the advice to use the flag */
};

/* The names are interned. There are none unless all are known: the run has come to its end, and its
 * output can be read whole. */
static GPtrArray *list_failed(const struct stress *stress, const struct run *run)
{
    GPtrArray *names = g_ptr_array_new();
    bool is_whole = run->ending == RUN_EXITED && !run_output_is_cut(&run->output);
    for (int stream = 0; is_whole && stream < RUN_STREAMS; stream++) {
        const GString *output = run->output.start[stream];
        for (const char *part = output->str; part < output->str + output->len;
             part += strlen(part) + 1)
            if (*part)
                tests_list_failed(stress->results, part, names);
    }
    if (names->len == TESTS_MAX_FAILED)
        g_ptr_array_set_size(names, 0);
    return names;
}

bool failing_tests_excuse(const struct stress *stress, const struct run *run)
{
    if (!stress->ignores_failing)
        return false;
    g_autoptr(GPtrArray) names = list_failed(stress, run);
    for (guint i = 0; i < names->len; i++)
        if (!g_ptr_array_find(stress->ignored_tests, names->pdata[i], NULL) &&
            (!stress->focused_tests->len ||
             g_ptr_array_find(stress->focused_tests, names->pdata[i], NULL)))
            return false;
    return names->len > 0;
}

void failing_tests_focus(struct stress *stress, const struct run *run)
{
    g_ptr_array_set_size(stress->focused_tests, 0);
    if (!run || !stress->ignores_failing)
        return;
    g_autoptr(GPtrArray) names = list_failed(stress, run);
    for (guint i = 0; i < names->len; i++)
        if (!g_ptr_array_find(stress->ignored_tests, names->pdata[i], NULL))
            g_ptr_array_add(stress->focused_tests, names->pdata[i]);
}

static void advise(const GPtrArray *names)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, MAX_NAMES); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    if (names->len > MAX_NAMES)
        g_string_append_printf(list, " and %u more", names->len - MAX_NAMES);
    g_autofree char *shown = safe_text(list->str, TEXT_LINE);
    message("failed without stress: %s; --ignore-failing judges the other tests", shown);
}

bool failing_tests_learn(struct stress *stress, const struct run *run)
{
    if (stress->mode != RUN_GC)
        return false;
    g_autoptr(GPtrArray) names = list_failed(stress, run);
    if (!stress->ignores_failing && names->len)
        advise(names);
    guint known = stress->ignored_tests->len;
    for (guint i = 0; stress->ignores_failing && i < names->len; i++) {
        if (g_ptr_array_find(stress->ignored_tests, names->pdata[i], NULL))
            continue;
        g_ptr_array_add(stress->ignored_tests, names->pdata[i]);
        g_autofree char *sentence = g_strdup_printf(
            "left out: the test %s, which fails without stress", (const char *)names->pdata[i]);
        g_autofree char *shown = safe_text(sentence, TEXT_LINE);
        message("%s", shown);
        results_add_unseen(stress->results, sentence);
    }
    return stress->ignored_tests->len > known;
}

const char *failing_tests_first(const struct stress *stress, const struct run *run)
{
    g_autoptr(GPtrArray) names = list_failed(stress, run);
    for (guint i = 0; i < names->len; i++)
        if (!g_ptr_array_find(stress->ignored_tests, names->pdata[i], NULL))
            return names->pdata[i];
    return NULL;
}
