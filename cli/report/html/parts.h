/* The parts of the HTML page. All but the graph and its table are plain HTML that reads well
 * without scripts and styles, which a CI server may forbid. So words are parted by blanks, never
 * only by margins, and whatever needs a script is hidden until one runs. */
#pragma once

#include "cli/report/formats.h"

/* The files of ../page/, which the build embeds. */
extern const char page_css[], page_sites_html[], page_js[];

/* "2 findings", "No findings" or "Inconclusive". Free it with g_free. */
char *html_verdict(const struct results *results);

void html_write_header(const struct html_page *page, FILE *stream);
void html_write_findings(const struct results *results, FILE *stream);
void html_write_coverage(const struct results *results, FILE *stream);

/* The table that stands in for the graph until a script runs. */
void html_write_top_sites(const struct html_page *page, FILE *stream);

/* The JSON that ../page/site_data.js reads. It holds no '<', so it can stand in a script element.
 */
void html_write_site_data(const struct html_page *page, FILE *stream);
