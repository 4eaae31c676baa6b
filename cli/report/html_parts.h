/* The parts that html.c puts together. */
#pragma once

#include "cli/results/results.h"

/* The files of page/, which the build embeds. */
extern const char page_css[], page_sites_html[], page_call_tree_js[], page_flame_graph_js[],
    page_js[];

void html_write_findings(const struct results *results, FILE *stream);

/* The JSON that page/call_tree.js reads. It holds no '<', so it can stand in a script element. */
void html_write_site_data(const struct results *results, FILE *stream);
