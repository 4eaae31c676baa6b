/* Holds what a run says besides its findings: its flags, verdict, extensions and sensitive
 * tests. */
#include "results.h"

#include "cli/base/message.h"

static char *const *copy_words(struct results *results, char *const *words)
{
    if (!words)
        return NULL;
    guint count = g_strv_length((char **)words);
    char **copy = results_allocate(results, (count + 1) * sizeof *copy);
    for (guint i = 0; i <= count; i++)
        copy[i] = (char *)results_intern(results, words[i]);
    return copy;
}

static bool same_words(char *const *a, char *const *b)
{
    return a && b ? g_strv_equal((const char *const *)a, (const char *const *)b) : a == b;
}

void results_add_run(struct results *results, struct result_run run)
{
    run.mode = results_intern(results, run.mode);
    run.verdict.reason = results_intern(results, run.verdict.reason);
    for (guint i = 0; i < results->runs->len; i++) {
        const struct result_run *known = &g_array_index(results->runs, struct result_run, i);
        if (known->mode == run.mode && known->verdict.reason == run.verdict.reason &&
            same_words(known->flags, run.flags) && same_words(known->command, run.command))
            return;
    }
    run.flags = copy_words(results, run.flags);
    run.command = copy_words(results, run.command);
    g_array_append_val(results->runs, run);
}

struct results *results_of_new_run(const char *mode, char *const *flags, char *const *command)
{
    struct results *results = results_new(mode, command);
    g_array_index(results->runs, struct result_run, 0).flags = copy_words(results, flags);
    results->sources = SOURCES_AT_HAND;
    return results;
}

void results_extension_free(struct result_extension *extension)
{
    g_tree_unref(extension->entries);
    g_free(extension);
}

void results_note_entry(struct results *results, const char *module, const char *function,
                        enum entry_state state)
{
    module = results_intern(results, module);
    struct result_extension *extension = NULL;
    for (guint i = 0; !extension && i < results->extensions->len; i++)
        if (((struct result_extension *)results->extensions->pdata[i])->module == module)
            extension = results->extensions->pdata[i];
    if (!extension && module) {
        extension = g_new(struct result_extension, 1);
        *extension = (struct result_extension){module, false, g_tree_new((GCompareFunc)g_strcmp0)};
        g_ptr_array_add(results->extensions, extension);
    }
    if (!extension)
        return;
    extension->is_stressed |= state == ENTRY_STRESSED;
    if (function && state > GPOINTER_TO_UINT(g_tree_lookup(extension->entries, function)))
        g_tree_insert(extension->entries, (char *)results_intern(results, function),
                      GUINT_TO_POINTER(state));
}

GPtrArray *results_entries(const struct result_extension *extension, enum entry_state state)
{
    GPtrArray *names = g_ptr_array_new();
    for (GTreeNode *node = g_tree_node_first(extension->entries); node;
         node = g_tree_node_next(node))
        if (GPOINTER_TO_UINT(g_tree_node_value(node)) == state)
            g_ptr_array_add(names, g_tree_node_key(node));
    return names;
}

struct result_test results_copy_test(struct results *results, struct result_test test)
{
    return (struct result_test){results_intern(results, test.name),
                                results_intern(results, test.file), test.line};
}

bool results_add_sensitive(struct results *results, struct result_test test)
{
    test = results_copy_test(results, test);
    for (guint i = 0; i < results->sensitive->len; i++) {
        const struct result_test *known = &g_array_index(results->sensitive, struct result_test, i);
        if (known->name == test.name && known->file == test.file && known->line == test.line)
            return false;
    }
    g_array_append_val(results->sensitive, test);
    return true;
}

static void set_verdict(struct results *results, int exit, const char *reason)
{
    guint count = results->findings->len;
    g_autofree char *findings = g_strdup_printf("%u finding%s", count, count == 1 ? "" : "s");
    results->verdict = (struct result_verdict){
        exit, results_intern(results, exit == EXIT_FINDING ? findings : reason)};
}

void results_conclude(struct results *results, int exit)
{
    const char *reason = results->verdict.reason;
    if (exit >= EXIT_SIGNALLED)
        reason = "interrupted";
    else if (!reason)
        reason = exit == EXIT_CLEAN ? VERDICT_CLEAN : "nothing could be concluded";
    set_verdict(results, exit, reason);
    if (results->runs->len == 1)
        g_array_index(results->runs, struct result_run, 0).verdict = results->verdict;
}

/* A later run may have stressed what one's budget left out. An earlier release did not note that.
 */
static bool is_budget_made_up_for(const struct results *results)
{
    for (guint i = 0; i < results->sites->len; i++)
        if (results_site(results, i)->omission == OMITTED_PAST_BUDGET)
            return false;
    for (guint i = 0; i < results->runs->len; i++)
        if (!g_array_index(results->runs, struct result_run, i).flags)
            return false;
    return true;
}

static unsigned gravity(const struct results *results, struct result_verdict verdict)
{
    enum {
        MADE_UP_FOR,
        CLEAN,
        CUT_SHORT,
        DOUBTFUL,
        UNKNOWN,
        INCONCLUSIVE,
        FOUND,
    };
    if (!verdict.reason)
        return UNKNOWN;
    if (verdict.exit != EXIT_CLEAN)
        return verdict.exit == EXIT_FINDING ? FOUND : INCONCLUSIVE;
    if (g_str_equal(verdict.reason, VERDICT_CLEAN))
        return CLEAN;
    if (!g_str_equal(verdict.reason, VERDICT_PAST_BUDGET))
        return DOUBTFUL;
    return is_budget_made_up_for(results) ? MADE_UP_FOR : CUT_SHORT;
}

void results_merge_coverage(struct results *results, const struct results *other)
{
    for (guint i = 0; i < other->runs->len; i++)
        results_add_run(results, g_array_index(other->runs, struct result_run, i));
    results->sources = MAX(results->sources, other->sources);
    struct result_verdict verdict =
        gravity(results, other->verdict) > gravity(results, results->verdict) ? other->verdict
                                                                              : results->verdict;
    set_verdict(results, verdict.exit, verdict.reason);
    for (guint i = 0; i < other->sensitive->len; i++)
        results_add_sensitive(results, g_array_index(other->sensitive, struct result_test, i));
    for (guint i = 0; i < other->extensions->len; i++) {
        const struct result_extension *extension = other->extensions->pdata[i];
        results_note_entry(results, extension->module, NULL,
                           extension->is_stressed ? ENTRY_STRESSED : ENTRY_REACHED);
        for (GTreeNode *node = g_tree_node_first(extension->entries); node;
             node = g_tree_node_next(node))
            results_note_entry(results, extension->module, g_tree_node_key(node),
                               GPOINTER_TO_UINT(g_tree_node_value(node)));
    }
}
