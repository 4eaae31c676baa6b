/* stackshake sites: runs a command once and counts its allocations per site. */
#include "cli/base/commands.h"
#include "cli/base/message.h"
#include "cli/base/output_file.h"
#include "cli/report/text_report.h"
#include "cli/report/top_list.h"
#include "cli/report/wording.h"
#include "cli/run/agent_flags.h"
#include "cli/run/launcher.h"
#include "cli/run/preload.h"
#include "cli/table/site_stream.h"
#include "cli/table/table_gaps.h"
#include "cli/table/table_names.h"
#include "cli/table/table_reader.h"

enum {
    USUAL_TOP = 5,
    PRINTED_FRAMES = TOP_SITE_FRAMES + 1,
};

static gint by_hits(gconstpointer left, gconstpointer right, G_GNUC_UNUSED void *unused)
{
    const struct table_site *a = left, *b = right;
    if (a->hits != b->hits)
        return a->hits > b->hits ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

static void add_top_sites(struct results *results, struct table_names *names,
                          const struct site_table *table, const GPtrArray *sites, guint count,
                          bool names_all_frames)
{
    g_autoptr(GSequence) top = g_sequence_new(NULL);
    struct top_list list = {.items = top, .room = count, .compare = by_hits};
    for (guint i = 0; i < sites->len; i++)
        top_list_offer(&list, sites->pdata[i]);
    for (GSequenceIter *item = g_sequence_get_begin_iter(top); !g_sequence_iter_is_end(item);
         item = g_sequence_iter_next(item)) {
        const struct table_site *site = g_sequence_get(item);
        struct result_site *added = table_names_add_site(names, table, site, names_all_frames);
        if (!names_all_frames)
            added->stack = results_copy_stack(
                results, table_names_inner_frames(names, table, site->stack, PRINTED_FRAMES));
    }
}

static bool report(struct site_table *table, char **command, const char *output, guint top,
                   bool is_verbose)
{
    struct results *results = results_new("sites", command);
    if (!table_explain_gaps(table, command[0], results)) {
        results_free(results);
        return false;
    }
    table_explain_runtimes(table, results);
    struct table_names *names = table_names_new(results);
    g_autoptr(GPtrArray) sites = table_sites(table);
    for (guint i = 0; i < sites->len; i++) {
        const struct table_site *site = sites->pdata[i];
        results->allocations += site->hits;
    }
    struct site_stream *stream = output ? site_stream_new(table, sites, names) : NULL;
    add_top_sites(results, names, table, sites, top, stream != NULL);

    g_autofree char *allocations = wording_count(results->allocations, "allocation");
    g_autofree char *site_count = wording_count(sites->len, "site");
    message("%s at %s", allocations, site_count);
    if (sites->len == 0)
        message("a program with an allocator of its own linked in shows none");
    struct text_report text = text_report_on(stderr, results, is_verbose);
    text_report_top_sites(&text, top);
    bool is_saved = !stream || results_save_with_sites(results, site_stream_source(stream), output);
    g_free(stream);
    table_names_free(names);
    results_free(results);
    return is_saved;
}

int sites_command(int argc, char **argv)
{
    g_autofree char *output = NULL;
    int top = USUAL_TOP;
    gboolean is_verbose = FALSE;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Save every site as JSON", "FILE"},
        {"top", 0, 0, G_OPTION_ARG_INT, &top, "Print the N busiest sites (default 5)", "N"},
        {"verbose", 0, 0, G_OPTION_ARG_NONE, &is_verbose, VERBOSE_HELP, NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("-- COMMAND...");
    g_option_context_set_summary(context, "Counts a command's allocations per distinct stack. "
                                          "Exits as the command does.");
    g_option_context_add_main_entries(context, entries, NULL);
    agent_flags_add(context, FOR_SITES);
    char **command = agent_flags_parse(context, argc, argv);
    if (command && top < 0)
        return trouble("--top needs a whole number from 0, not %d", top);
    g_autofree char *path = command ? preload_find_command(command[0]) : NULL;
    if (!path || !output_file_check(output) || !preload_export())
        return EXIT_TROUBLE;

    launcher_start(path, command);
    g_autoptr(Run) run = launcher_run(&(struct run_request){
        .orders = {.mode = RUN_SITES, .records_all = true},
        .streams = STREAMS_INHERITED,
    });
    launcher_stop();
    if (!run || !report(run->table, command, output, (guint)top, is_verbose))
        return EXIT_TROUBLE;
    return run->ending == RUN_KILLED ? EXIT_SIGNALLED + run->status : run->status;
}
