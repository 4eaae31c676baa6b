/* Writes one self-contained page: the totals, the findings, then a flame graph of the sites. */
#include "formats.h"

#include "html_parts.h"
#include "markup.h"
#include "wording.h"

#include <string.h>

static void write_head(const char *run, FILE *stream)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n",
          stream);
    markup_printf(stream, "<title>%s</title>\n", run);
    fprintf(stream, "<style>\n%s</style>\n</head>\n", page_css);
}

static void write_header(const struct results *results, const char *run, FILE *stream)
{
    bool counted_only = strcmp(results->mode, "sites") == 0;
    guint findings = results->findings->len;
    g_autofree char *found = wording_count(findings, "finding");
    g_autofree char *totals = wording_totals(results);
    g_autofree char *outcomes = wording_outcomes(results);

    fputs("<header>\n<div class=\"title\"><h1>stackshake</h1>\n", stream);
    if (findings > 0)
        fprintf(stream, "<span class=\"verdict bad\">%s</span>\n", found);
    else if (results_are_inconclusive(results))
        fputs("<span class=\"verdict bad\">Inconclusive</span>\n", stream);
    else if (results->injections > 0 && !results->verdict.reason)
        fputs("<span class=\"verdict\">Verdict not recorded</span>\n", stream);
    else if (results->injections > 0)
        fputs("<span class=\"verdict good\">No findings</span>\n", stream);
    else if (!counted_only)
        fputs("<span class=\"verdict\">Nothing was stressed</span>\n", stream);
    fputs("<button id=\"theme\" type=\"button\">Light / dark</button></div>\n", stream);
    g_autofree char *verdict = wording_verdict(results);
    if (!counted_only)
        markup_printf(stream, "<p>%s</p>\n", verdict);
    markup_printf(stream, "<p><code id=\"run\">%s</code></p>\n<p class=\"muted\">%s.", run, totals);
    if (outcomes)
        markup_printf(stream, " Stressed sites: %s.", outcomes);
    fputs("</p>\n", stream);
    g_autoptr(GPtrArray) notes = wording_notes(results);
    for (guint i = 0; i < notes->len; i++)
        markup_printf(stream, "<p class=\"muted\">%s</p>\n", (const char *)notes->pdata[i]);
    fputs("</header>\n", stream);
}

void html_write(const struct results *results, FILE *stream)
{
    g_autofree char *run = wording_run(results);
    write_head(run, stream);
    fputs("<body>\n", stream);
    write_header(results, run, stream);
    fputs("<main>\n", stream);
    html_write_findings(results, stream);
    fputs(page_sites_html, stream);
    fputs("</main>\n<script id=\"site-data\" type=\"application/json\">", stream);
    html_write_site_data(results, stream);
    fprintf(stream, "</script>\n<script type=\"module\">\n%s%s%s</script>\n</body>\n</html>\n",
            page_call_tree_js, page_flame_graph_js, page_js);
}
