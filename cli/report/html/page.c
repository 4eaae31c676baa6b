/* Writes one self-contained page: the verdict, the findings, the coverage, then the sites. */
#include "parts.h"

#include "cli/report/markup.h"
#include "cli/report/wording.h"

static void write_head(const struct results *results, FILE *stream)
{
    g_autofree char *verdict = html_verdict(results);
    g_autofree char *run = wording_run(results);
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n",
          stream);
    markup_printf(stream, "<title>%s: %s</title>\n", verdict, run);
    fprintf(stream, "<style>\n%s</style>\n</head>\n", page_css);
}

void html_write(const struct html_page *page, FILE *stream)
{
    write_head(page->results, stream);
    fputs("<body>\n", stream);
    html_write_header(page, stream);
    fputs("<main>\n", stream);
    html_write_findings(page->results, stream);
    html_write_coverage(page->results, stream);
    html_write_top_sites(page, stream);
    fputs(page_sites_html, stream);
    fputs("</main>\n<script id=\"site-data\" type=\"application/json\">", stream);
    html_write_site_data(page, stream);
    fprintf(stream, "</script>\n<script type=\"module\">\n%s</script>\n</body>\n</html>\n",
            page_js);
}
