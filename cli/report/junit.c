/* Writes JUnit XML: a failed test for each finding, and one more test for all other sites.
 * Results hold no times, so that equal runs give equal files; but some readers need the attribute.
 */
#include "formats.h"

#include "cli/results/safe_text.h"
#include "markup.h"
#include "story.h"
#include "text_report.h"
#include "wording.h"

#include <inttypes.h>
#include <string.h>

static void write_finding(FILE *stream, const struct results *results, const char *class,
                          guint index)
{
    g_autofree char *text = text_report_finding_text(results, index);

    /* CI servers follow a test by its name: the site's id keeps it both steady and unique. */
    const struct result_finding *finding = results_finding(results, index);
    g_autofree char *title = wording_finding(results, finding);
    g_autofree char *headline = wording_headline(results, finding);
    g_autofree char *kind = safe_text(finding_kind_name(finding), TEXT_LINE);
    markup_printf(stream, "    <testcase classname=\"%s\" name=\"%s", class, title);
    if (finding->injection_count > 0)
        fprintf(stream, " (site %016" PRIx64 ")", finding->injections[0].site);
    const struct result_frame *frame = story_main_line(results, finding);
    if (frame) {
        g_autofree char *file = safe_text(story_relative_path(frame->file), TEXT_LINE);
        markup_printf(stream, "\" file=\"%s\" line=\"%u", file, frame->line);
    }
    markup_printf(stream,
                  "\" time=\"0\">\n      <failure type=\"%s\" message=\"%s\">%s</failure>\n", kind,
                  headline, text);
    fputs("    </testcase>\n", stream);
}

static void write_other_sites(FILE *stream, const struct results *results, const char *class,
                              bool skipped)
{
    g_autofree char *totals = wording_totals(results);
    markup_printf(stream,
                  "    <testcase classname=\"%s\" name=\"sites without a finding\" time=\"0\">\n",
                  class);
    g_autofree char *verdict = wording_verdict(results);
    if (results_are_inconclusive(results))
        markup_printf(stream, "      <error message=\"%s\"/>\n", verdict);
    if (skipped)
        fputs("      <skipped message=\"no site was stressed\"/>\n", stream);
    markup_printf(stream, "      <system-out>%s\n%s", verdict, totals);
    g_autoptr(GPtrArray) notes = wording_notes(results);
    for (guint i = 0; i < notes->len; i++)
        markup_printf(stream, "\n%s", (const char *)notes->pdata[i]);
    fputs("</system-out>\n    </testcase>\n", stream);
}

void junit_write(const struct results *results, FILE *stream)
{
    g_autofree char *run = wording_run(results);
    g_autofree char *mode = safe_text(results->mode, TEXT_LINE);
    g_autofree char *class = g_strconcat("stackshake.", mode, NULL);
    guint failures = results->findings->len;
    bool has_error = results_are_inconclusive(results);
    bool skipped = results->injections == 0 && !has_error;

    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", stream);
    fprintf(
        stream,
        "<testsuites name=\"stackshake\" tests=\"%u\" failures=\"%u\" errors=\"%d\" time=\"0\">\n",
        failures + 1, failures, has_error);
    markup_printf(stream,
                  "  <testsuite name=\"%s\" tests=\"%u\" failures=\"%u\" errors=\"%d\" "
                  "skipped=\"%d\" time=\"0\">\n",
                  run, failures + 1, failures, has_error, skipped);
    for (guint i = 0; i < failures; i++)
        write_finding(stream, results, class, i);
    write_other_sites(stream, results, class, skipped);
    fputs("  </testsuite>\n</testsuites>\n", stream);
}
