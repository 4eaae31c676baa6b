/* Holds what a run says besides its findings: its verdict, its extensions and its sensitive tests.
 */
#include "results.h"

#include "cli/base/message.h"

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
        reason = exit == EXIT_CLEAN ? "no findings" : "nothing could be concluded";
    set_verdict(results, exit, reason);
}

static unsigned gravity(struct result_verdict verdict)
{
    if (!verdict.reason)
        return 1;
    return verdict.exit == EXIT_FINDING ? 3 : verdict.exit == EXIT_CLEAN ? 0 : 2;
}

void results_merge_coverage(struct results *results, const struct results *other)
{
    struct result_verdict verdict =
        gravity(other->verdict) > gravity(results->verdict) ? other->verdict : results->verdict;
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
