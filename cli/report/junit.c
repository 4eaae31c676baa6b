/* Writes JUnit XML: a failed test for each finding, and one more test for all other sites. */
#include "formats.h"

#include "cli/results/safe_text.h"
#include "markup.h"
#include "text_report.h"
#include "wording.h"

#include <inttypes.h>
#include <string.h>

static void write_finding(FILE *stream, const struct results *results, const char *class,
                          guint index)
{
    g_autofree char *text = NULL;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    if (!memory)
        g_error("out of memory");
    text_report_finding(&(struct text_report){.stream = memory, .results = results}, index);
    fclose(memory);

    /* CI servers follow a test by its name: the site's id keeps it both steady and unique. */
    const struct result_finding *finding = results_finding(results, index);
    g_autofree char *title = wording_finding(results, finding);
    g_autofree char *headline = wording_headline(results, finding);
    g_autofree char *kind = safe_text(finding_kind_name(finding), TEXT_LINE);
    markup_printf(stream, "    <testcase classname=\"%s\" name=\"%s", class, title);
    if (finding->injection_count > 0)
        fprintf(stream, " (site %016" PRIx64 ")", finding->injections[0].site);
    markup_printf(stream, "\">\n      <failure type=\"%s\" message=\"%s\">%s</failure>\n", kind,
                  headline, g_strchug(text));
    fputs("    </testcase>\n", stream);
}

static void write_other_sites(FILE *stream, const struct results *results, const char *class,
                              bool skipped)
{
    g_autofree char *totals = wording_totals(results);
    markup_printf(stream, "    <testcase classname=\"%s\" name=\"sites without a finding\">\n",
                  class);
    if (skipped)
        fputs("      <skipped message=\"no site was stressed\"/>\n", stream);
    markup_printf(stream, "      <system-out>%s", totals);
    for (guint i = 0; i < results->unseen->len; i++) {
        g_autofree char *text = safe_text(results->unseen->pdata[i], TEXT_LINE);
        markup_printf(stream, "\n%s", text);
    }
    fputs("</system-out>\n    </testcase>\n", stream);
}

void junit_write(const struct results *results, FILE *stream)
{
    g_autofree char *run = wording_run(results);
    g_autofree char *mode = safe_text(results->mode, TEXT_LINE);
    g_autofree char *class = g_strconcat("stackshake.", mode, NULL);
    guint failures = results->findings->len;
    bool skipped = results->injections == 0;

    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", stream);
    fprintf(stream, "<testsuites name=\"stackshake\" tests=\"%u\" failures=\"%u\" errors=\"0\">\n",
            failures + 1, failures);
    markup_printf(stream,
                  "  <testsuite name=\"%s\" tests=\"%u\" failures=\"%u\" errors=\"0\" "
                  "skipped=\"%d\">\n",
                  run, failures + 1, failures, skipped);
    for (guint i = 0; i < failures; i++)
        write_finding(stream, results, class, i);
    write_other_sites(stream, results, class, skipped);
    fputs("  </testsuite>\n</testsuites>\n", stream);
}
