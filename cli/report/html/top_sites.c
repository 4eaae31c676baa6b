/* Lists the heaviest sites, for a reader whose browser runs no script. */
#include "parts.h"

#include "cli/report/markup.h"
#include "cli/report/top_list.h"
#include "cli/report/wording.h"
#include "stack.h"

#include <inttypes.h>

enum {
    LISTED_SITES = 20
};

static void write_site(FILE *stream, const struct html_page *page, const struct result_site *site,
                       uint8_t *claims)
{
    const struct result_frame *frame = results_charged_frame(page->results, site->stack, claims);
    g_autofree char *counts = wording_site_counts(page->results, site, page->weight);
    fputs("<li>", stream);
    if (frame)
        html_write_frame(stream, frame);
    markup_printf(stream, "<br> %s <small>(site %016" PRIx64 ")</small></li>\n", counts, site->id);
}

void html_write_top_sites(const struct html_page *page, FILE *stream)
{
    enum site_weight weight = page->weight;
    uint8_t *claims = g_new0(uint8_t, page->results->frames->len);
    g_autoptr(GSequence) top = g_sequence_new(NULL);
    struct top_list list = {
        .items = top, .room = LISTED_SITES, .compare = sites_by_weight, .context = &weight};
    for (guint i = 0; i < page->results->sites->len; i++)
        if (site_weight(results_site(page->results, i), weight) > 0)
            top_list_offer(&list, results_site(page->results, i));
    fputs("<section id=\"top-sites\">\n<h2>Top sites</h2>\n"
          "<p>The flame graph and the full table need JavaScript. If a server forbids that, save "
          "this page and open the file.</p>\n<ol>\n",
          stream);
    for (GSequenceIter *item = g_sequence_get_begin_iter(top); !g_sequence_iter_is_end(item);
         item = g_sequence_iter_next(item))
        write_site(stream, page, g_sequence_get(item), claims);
    fputs("</ol>\n</section>\n", stream);
    g_free(claims);
}
