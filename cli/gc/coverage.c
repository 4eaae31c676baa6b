/* An entry point is a function that an extension has registered with its runtime, or else the
 * outermost of its frames in a row. */
#include "coverage.h"

#include "cli/report/wording.h"
#include "cli/results/safe_text.h"
#include "cli/table/table_reader.h"

#include <string.h>

enum {
    MAX_NAMES = 5 /* in the summary */
};

struct survey {
    const struct stress *stress;
    struct site_table *table;
    GHashTable *users; /* the refs of the modules of the user's extensions */
    GHashTable *noted; /* the refs of frames, plus 1 if they were stressed */
};

static void note(const struct survey *survey, struct table_frame *frame, enum entry_state state)
{
    const struct stress *stress = survey->stress;
    struct result_stack named = table_names_frame(stress->names, survey->table, frame);
    const struct result_frame *entry =
        results_frame(stress->results, named.frames[named.depth - 1]);
    /* In a stripped extension, nothing ties a return address to its function's start. */
    results_note_entry(stress->results, entry->module, entry->function, state);
}

static void note_stack(const struct survey *survey, table_ref stack, bool is_stressed)
{
    struct table_frame *inner = NULL, *frame;
    for (uint32_t depth = 0; depth < TABLE_MAX_DEPTH; depth++, inner = frame) {
        frame = table_next_frame(survey->table, &stack);
        if (inner && (!frame || frame->module != inner->module) &&
            g_hash_table_contains(survey->users, GUINT_TO_POINTER(inner->module)) &&
            g_hash_table_add(survey->noted,
                             GUINT_TO_POINTER(site_table_ref(survey->table, inner) + is_stressed)))
            note(survey, inner, is_stressed ? ENTRY_STRESSED : ENTRY_REACHED);
        if (!frame)
            return;
    }
}

static char *summarise(const struct results *results)
{
    g_autoptr(GString) names = g_string_new(NULL);
    guint count = 0;
    for (guint i = 0; i < results->extensions->len; i++) {
        const struct result_extension *extension = results->extensions->pdata[i];
        if (extension->is_stressed && ++count <= MAX_NAMES)
            g_string_append_printf(names, "%s%s", count > 1 ? ", " : "",
                                   basename(extension->module));
    }
    if (count > MAX_NAMES)
        g_string_append_printf(names, " and %u more", count - MAX_NAMES);
    g_string_prepend(names, count ? "stressed " : "none of your extensions was stressed");
    return safe_text(names->str, TEXT_LINE);
}

char *coverage_measure(const struct stress *stress)
{
    struct site_table *table = stress->usual->table;
    g_autoptr(GHashTable) users = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) noted = g_hash_table_new(NULL, NULL);
    struct survey survey = {stress, table, users, noted};
    g_autoptr(GPtrArray) entries = table_entry_points(table);
    for (guint i = 0; i < entries->len; i++) {
        const struct table_entry_point *entry = entries->pdata[i];
        struct table_frame *frame = table_record(table, entry->frame, sizeof *frame);
        if (frame)
            g_hash_table_add(users, GUINT_TO_POINTER(frame->module));
        if (frame && entry->is_function)
            note(&survey, frame, ENTRY_UNREACHED);
    }
    g_autoptr(GPtrArray) sites = table_sites(table);
    for (guint i = 0; entries->len && i < sites->len; i++) {
        const struct table_site *site = sites->pdata[i];
        const struct result_site *result = results_find_site(stress->results, site->key);
        if (!site->left_out)
            note_stack(&survey, site->stack, result && result->injections);
    }
    return table->has_extensions ? summarise(stress->results) : NULL;
}
