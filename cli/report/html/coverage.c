/* Writes how much was stressed: of all sites, and of each extension. */
#include "parts.h"

#include "cli/report/markup.h"
#include "cli/report/wording.h"
#include "cli/results/safe_text.h"
#include "site_status.h"

#include <string.h>

static void write_status(FILE *stream, const struct site_status *status, guint count)
{
    g_autofree char *sites = wording_count(count, "site");
    markup_printf(stream,
                  "<li data-status=\"%s\">%s <b>%s</b>. <span class=\"muted\">%s.</span></li>\n",
                  status->name, sites, status->name, status->meaning);
}

static void write_statuses(const struct results *results, FILE *stream)
{
    g_autoptr(GArray) counts = g_array_new(FALSE, TRUE, sizeof(guint));
    for (guint i = 0; i < results->sites->len; i++) {
        unsigned status = site_status_of(results_site(results, i));
        g_array_set_size(counts, MAX(counts->len, status + 1));
        g_array_index(counts, guint, status)++;
    }
    fputs("<div class=\"card\">\n<h3>All sites</h3>\n<ul id=\"statuses\">\n", stream);
    for (guint status = 0; status < counts->len; status++)
        if (g_array_index(counts, guint, status) > 0)
            write_status(stream, &site_statuses[status], g_array_index(counts, guint, status));
    fputs("</ul>\n</div>\n", stream);
}

static bool passes_through(const struct results *results, struct result_stack stack,
                           const char *module)
{
    for (uint32_t i = 0; i < stack.depth; i++)
        if (results_frame(results, stack.frames[i])->module == module)
            return true;
    return false;
}

static void write_share(FILE *stream, guint stressed, guint all, const char *noun)
{
    if (all == 0)
        return;
    g_autofree char *part = wording_number(stressed), *whole = wording_count(all, noun);
    fprintf(stream, "<p><meter max=\"%u\" value=\"%u\"></meter> %s of %s stressed</p>\n", all,
            stressed, part, whole);
}

static void write_entries(FILE *stream, const struct result_extension *extension,
                          enum entry_state state, const char *label)
{
    const guint most_unfolded = 30;
    g_autoptr(GPtrArray) names = results_entries(extension, state);
    if (names->len == 0)
        return;
    fprintf(stream, "<details%s><summary>%s: %u</summary><p>",
            state != ENTRY_STRESSED && names->len <= most_unfolded ? " open" : "", label,
            names->len);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *name = safe_text(names->pdata[i], TEXT_LINE);
        markup_printf(stream, "%s<code>%s</code>", i ? ", " : "", name);
    }
    fputs("</p></details>\n", stream);
}

static void write_extension(FILE *stream, const struct results *results,
                            const struct result_extension *extension)
{
    guint sites = 0, stressed_sites = 0;
    for (guint i = 0; i < results->sites->len; i++) {
        const struct result_site *site = results_site(results, i);
        if (passes_through(results, site->stack, extension->module)) {
            sites++;
            stressed_sites += site->injections > 0;
        }
    }
    g_autofree char *path = safe_text(extension->module, TEXT_LINE);
    g_autoptr(GPtrArray) stressed = results_entries(extension, ENTRY_STRESSED);
    markup_printf(stream, "<div class=\"card extension\">\n<h3 title=\"%s\">%s</h3>\n", path,
                  basename(path));
    if (!extension->is_stressed)
        fputs("<p class=\"doubtful\">No collection ran inside it.</p>\n", stream);
    write_share(stream, stressed->len, (guint)g_tree_nnodes(extension->entries), "entry point");
    write_share(stream, stressed_sites, sites, "site");
    write_entries(stream, extension, ENTRY_UNREACHED, "Reached by no test");
    write_entries(stream, extension, ENTRY_REACHED, "Reached, but not stressed");
    write_entries(stream, extension, ENTRY_STRESSED, "Stressed");
    fputs("</div>\n", stream);
}

void html_write_coverage(const struct results *results, FILE *stream)
{
    if (results_only_count(results) || results->sites->len == 0)
        return;
    fputs("<section id=\"coverage\">\n<h2>What was stressed</h2>\n<div class=\"cards\">\n", stream);
    write_statuses(results, stream);
    for (guint i = 0; i < results->extensions->len; i++)
        write_extension(stream, results, results->extensions->pdata[i]);
    fputs("</div>\n</section>\n", stream);
}
