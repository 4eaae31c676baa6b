/* Writes the top of the page: the verdict, what was run, and what was not seen. */
#include "parts.h"

#include "cli/base/message.h"
#include "cli/report/markup.h"
#include "cli/report/wording.h"
#include "cli/results/safe_text.h"

#include <string.h>

enum {
    OPEN_RUNS = 4 /* the runs of a longer list start folded */
};

struct standing {
    const char *title; /* null for the count of findings */
    const char *class;
};

static bool has_site_that(const struct results *results, bool (*test)(const struct result_site *))
{
    for (guint i = 0; i < results->sites->len; i++)
        if (test(results_site(results, i)))
            return true;
    return false;
}

static bool is_unsteady(const struct result_site *site)
{
    return site->outcome == SITE_UNSTEADY;
}

/* Shards that are merged make up for each other, but one may be missing. */
static bool lacks_its_shard(const struct result_site *site)
{
    return site->omission == OMITTED_OTHER_SHARD;
}

static bool has_missed_every_extension(const struct results *results)
{
    for (guint i = 0; i < results->extensions->len; i++)
        if (((const struct result_extension *)results->extensions->pdata[i])->is_stressed)
            return false;
    return results->extensions->len > 0;
}

/* Green is only for a run that came to its end, stressed something, and left no doubt. */
static struct standing standing_of(const struct results *results)
{
    const struct result_verdict verdict = results->verdict;
    if (results->findings->len > 0)
        return (struct standing){NULL, "bad"};
    if (results_only_count(results))
        return (struct standing){results->is_growth ? "What changed" : "Allocations", ""};
    if (!verdict.reason)
        return (struct standing){"Verdict not recorded", "doubtful"};
    if (verdict.exit >= EXIT_SIGNALLED)
        return (struct standing){"Interrupted", "bad"};
    if (verdict.exit != EXIT_CLEAN)
        return (struct standing){"Inconclusive", "bad"};
    if (strcmp(verdict.reason, VERDICT_PAST_BUDGET) == 0)
        return (struct standing){"Cut short", "doubtful"};
    if (strcmp(verdict.reason, VERDICT_CLEAN) != 0 || has_site_that(results, is_unsteady))
        return (struct standing){"Inconclusive", "doubtful"};
    if (results->injections == 0)
        return (struct standing){"Nothing was stressed", "doubtful"};
    if (has_missed_every_extension(results))
        return (struct standing){"No extension of yours was stressed", "doubtful"};
    if (has_site_that(results, lacks_its_shard))
        return (struct standing){"No findings in this shard", ""};
    return (struct standing){"No findings", "good"};
}

char *html_verdict(const struct results *results)
{
    const char *title = standing_of(results).title;
    return title ? g_strdup(title) : wording_count(results->findings->len, "finding");
}

static void write_run(FILE *stream, const struct result_run *run, bool with_verdict)
{
    g_autofree char *line = wording_one_run(run);
    markup_printf(stream, "<li><code>%s</code>", line);
    if (with_verdict && run->verdict.reason) {
        g_autofree char *reason = safe_text(run->verdict.reason, TEXT_LINE);
        markup_printf(stream, "<br> <small class=\"%s\">%s (exit %d)</small>",
                      run->verdict.exit == EXIT_CLEAN ? "" : "bad", reason, run->verdict.exit);
    }
    fputs("</li>\n", stream);
}

static void write_runs(const struct results *results, FILE *stream)
{
    const GArray *runs = results->runs;
    if (runs->len > 1)
        fprintf(stream, "<details%s><summary>Merged from %u runs</summary>\n",
                runs->len <= OPEN_RUNS ? " open" : "", runs->len);
    fputs("<ul id=\"runs\">\n", stream);
    for (guint i = 0; i < runs->len; i++)
        write_run(stream, &g_array_index(runs, struct result_run, i), runs->len > 1);
    fputs(runs->len > 1 ? "</ul></details>\n" : "</ul>\n", stream);
}

void html_write_header(const struct html_page *page, FILE *stream)
{
    const struct results *results = page->results;
    g_autofree char *title = html_verdict(results);
    g_autofree char *verdict = wording_verdict(results);
    g_autofree char *totals = wording_totals(results);
    markup_printf(stream,
                  "<header>\n<div class=\"title\"><h1 class=\"%s\">%s</h1>\n"
                  "<button id=\"theme\" type=\"button\" hidden>Light / dark</button></div>\n",
                  standing_of(results).class, title);
    if (page->change || !results_only_count(results))
        markup_printf(stream, "<p id=\"verdict\">%s</p>\n", page->change ?: verdict);
    write_runs(results, stream);
    if (!page->change)
        markup_printf(stream, "<p class=\"muted\">%s.</p>\n", totals);
    g_autoptr(GPtrArray) notes = wording_notes(results);
    for (guint i = 0; i < notes->len; i++)
        markup_printf(stream, "<p class=\"note\">%s</p>\n", (const char *)notes->pdata[i]);
    fputs("</header>\n", stream);
}
