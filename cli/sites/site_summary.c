/* Ranks a table's sites, and names only those that are printed or saved. */
#include "site_summary.h"

#include "cli/base/message.h"
#include "cli/base/output_file.h"
#include "cli/report/text_report.h"
#include "cli/report/top_list.h"
#include "cli/report/wording.h"
#include "cli/run/agent_flags.h"
#include "cli/table/site_stream.h"
#include "cli/table/table_gaps.h"
#include "cli/table/table_reader.h"

enum {
    USUAL_TOP = 5,
    PRINTED_FRAMES = TOP_SITE_FRAMES + 1,
};

struct reading {
    struct site_table *table;
    const struct holdings *holdings;
    GPtrArray *sites; /* of struct table_site */
    enum site_weight weight;
    struct results *results;
    struct table_names *names;
    struct site_source stream;
};

void site_summary_add_flags(struct site_summary *summary, GOptionContext *context)
{
    summary->top = USUAL_TOP;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &summary->output, "Save every site as JSON",
         "FILE"},
        {"top", 0, 0, G_OPTION_ARG_INT, &summary->top, "Print the first N sites (default 5)", "N"},
        {"sort", 0, 0, G_OPTION_ARG_FILENAME, &summary->sort,
         WEIGHT_NAMES " (default: live if frees are tracked, else count)", "WEIGHT"},
        {"verbose", 0, 0, G_OPTION_ARG_NONE, &summary->is_verbose, VERBOSE_HELP, NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_option_context_add_main_entries(context, entries, NULL);
}

bool site_summary_check(struct site_summary *summary)
{
    if (summary->top < 0) {
        message("--top needs a whole number from 0, not %d", summary->top);
        return false;
    }
    return (!summary->sort || weight_parse(summary->sort, &summary->weight)) &&
           output_file_check(summary->output);
}

void site_summary_clear(struct site_summary *summary)
{
    g_free(summary->output);
    g_free(summary->sort);
}

static struct result_site counts_of(const struct reading *reading, const struct table_site *site)
{
    struct result_site counts = {.id = site->key, .hits = site->hits, .bytes = site->bytes};
    if (weight_needs_frees(reading->weight))
        counts.held = holdings_at(reading->holdings, reading->table, site);
    return counts;
}

static gint by_weight(gconstpointer left, gconstpointer right, void *context)
{
    struct reading *reading = context;
    struct result_site a = counts_of(reading, left), b = counts_of(reading, right);
    return sites_by_weight(&a, &b, &reading->weight);
}

static void add_top_sites(struct reading *reading, guint count, bool names_all_frames)
{
    g_autoptr(GSequence) top = g_sequence_new(NULL);
    struct top_list list = {.items = top, .room = count, .compare = by_weight, .context = reading};
    for (guint i = 0; i < reading->sites->len; i++)
        top_list_offer(&list, reading->sites->pdata[i]);
    for (GSequenceIter *item = g_sequence_get_begin_iter(top); !g_sequence_iter_is_end(item);
         item = g_sequence_iter_next(item)) {
        const struct table_site *site = g_sequence_get(item);
        struct result_site *added =
            table_names_add_site(reading->names, reading->table, site, names_all_frames);
        added->held = holdings_at(reading->holdings, reading->table, site);
        if (!names_all_frames)
            added->stack = results_copy_stack(
                reading->results, table_names_inner_frames(reading->names, reading->table,
                                                           site->stack, PRINTED_FRAMES));
    }
}

static void tell_totals(const struct reading *reading)
{
    struct results *results = reading->results;
    results->held.is_known = reading->table->orders.follows_frees;
    for (guint i = 0; i < reading->sites->len; i++) {
        const struct table_site *site = reading->sites->pdata[i];
        results->allocations += site->hits;
        if (results->held.is_known)
            holding_add(&results->held, holdings_at(reading->holdings, reading->table, site));
    }
    g_autofree char *allocations = wording_count(results->allocations, "allocation");
    g_autofree char *site_count = wording_count(reading->sites->len, "site");
    g_autofree char *held = wording_holding(results->held);
    message("%s at %s", allocations, site_count);
    if (held)
        message("%s", held);
    if (reading->sites->len == 0)
        message("a program with an allocator of its own linked in shows none");
}

static struct result_site get_whole_site(void *context, guint index)
{
    const struct reading *reading = context;
    struct result_site site = reading->stream.get(reading->stream.context, index);
    if (reading->results->held.is_known)
        site.held = holdings_at(reading->holdings, reading->table, reading->sites->pdata[index]);
    return site;
}

static bool print_and_save(const struct site_summary *summary, struct reading *reading)
{
    g_autofree struct site_stream *stream =
        summary->output ? site_stream_new(reading->table, reading->sites, reading->names) : NULL;
    tell_totals(reading);
    add_top_sites(reading, (guint)summary->top, stream || summary->is_verbose);
    struct text_report text =
        text_report_on(summary->stream, reading->results, summary->is_verbose);
    text_report_top_sites(&text, (size_t)summary->top, reading->weight);
    if (!stream)
        return true;
    reading->stream = site_stream_source(stream);
    return results_save_with_sites(
        reading->results, (struct site_source){reading->stream.count, get_whole_site, reading},
        summary->output);
}

bool site_summary_give(const struct site_summary *summary, struct site_table *table,
                       const struct holdings *holdings, char **command)
{
    struct results *results = results_of_new_run("sites", agent_flags_given(), command);
    bool is_given = table_explain_gaps(table, command[0], results);
    if (is_given) {
        table_explain_runtimes(table, results);
        g_autoptr(GPtrArray) sites = table_sites(table);
        enum site_weight usual = table->orders.follows_frees ? WEIGHT_LIVE : WEIGHT_COUNT;
        struct reading reading = {
            .table = table,
            .holdings = holdings,
            .sites = sites,
            .weight = summary->sort ? summary->weight : usual,
            .results = results,
            .names = table_names_new(results),
        };
        is_given = print_and_save(summary, &reading);
        table_names_free(reading.names);
    }
    results_free(results);
    return is_given;
}
