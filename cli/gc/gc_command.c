/* stackshake gc: forces collections in one run of a command, and blames those that break it. */
#include "agent/shared/options.h"
#include "cli/base/commands.h"
#include "cli/base/message.h"
#include "cli/stress/replay.h"
#include "cli/table/table_gaps.h"
#include "cli/table/table_reader.h"
#include "hunt.h"
#include "runtime/adapters/runtime_facts.h"

static bool has_site_in_scope(const GPtrArray *sites)
{
    for (guint i = 0; i < sites->len; i++)
        if (!((const struct table_site *)sites->pdata[i])->left_out)
            return true;
    return false;
}

static void explain_no_collector(const char *program)
{
    g_autoptr(GString) titles = g_string_new(NULL);
    for (const struct runtime_facts *const *facts = runtime_facts; *facts; facts++)
        if ((*facts)->title)
            g_string_append_printf(titles, "%s, ", (*facts)->title);
    message("%s uses no supported garbage collector (%sor <stackshake/stress.h>)", program,
            titles->str);
}

static bool check_something_to_stress(const struct stress *stress)
{
    struct site_table *table = stress->usual->table;
    g_autoptr(GPtrArray) sites = table_sites(table);
    g_autofree char *runtimes = table_runtimes(table);
    if (!has_site_in_scope(sites) && stress->usual->request.streams == STREAMS_QUIET)
        run_output_show(&stress->usual->output);
    bool any_declined = table_explain_runtimes(table, stress->results);
    if (has_site_in_scope(sites))
        return true;

    if (sites->len && option_text(OPTION_MODULE))
        message("no allocation passed through a module that matches --module");
    else if (sites->len)
        message("no allocation of %s passed through an extension; --all stresses every stack, and "
                "--module those through a library or program",
                runtimes);
    else if (runtimes && !any_declined)
        message("found %s, but saw no allocation of it", runtimes);
    else if (!any_declined)
        explain_no_collector(stress->command[0]);
    stress_give_up(stress, "nothing was tested");
    return false;
}

static void filter_sites(struct gc *gc)
{
    struct stress *stress = &gc->stress;
    struct site_table *table = stress->usual->table;
    g_autoptr(GPtrArray) sites = table_sites(table);
    for (guint i = 0; i < sites->len; i++) {
        const struct table_site *site = sites->pdata[i];
        if (site->left_out)
            continue;
        struct result_site *named =
            table_names_add_site(stress->names, table, site, stress->filter.suppressions != NULL);
        if (!site_filter_admits(&stress->filter, stress->results, named))
            g_array_append_val(gc->excluded, named->id);
    }
}

static int stress_and_summarise(struct gc *gc)
{
    struct stress *stress = &gc->stress;
    if (!hunt_begin(gc) && !(stress->usual && launcher_interruption()))
        return EXIT_TROUBLE;
    int status = EXIT_TROUBLE;
    if (launcher_interruption() && gc->first_run) {
        gc_tally_add(&gc->tally, gc->first_run);
    } else if (!launcher_interruption()) {
        if (!check_something_to_stress(stress))
            return EXIT_TROUBLE;
        if (!stress->only)
            filter_sites(gc);
        status = hunt_all(gc);
    }
    launcher_stop();
    if (launcher_interruption())
        message("interrupted");
    gc_tally_finish(&gc->tally);
    site_filter_explain(&stress->filter);
    return status == EXIT_CLEAN ? stress_clean_status(stress) : status;
}

int gc_command(int argc, char **argv)
{
    struct gc gc = {.stress.mode = RUN_GC};
    const GOptionEntry entries[] = {
        {"keep-going", 0, 0, G_OPTION_ARG_NONE, &gc.keeps_going,
         "After a finding, keep its lost object alive and look for more", NULL},
        {"ignore-failing", 0, 0, G_OPTION_ARG_NONE, &gc.stress.ignores_failing,
         "Pass over the tests that fail without stress, and judge the others", NULL},
        {"compare-output", 0, 0, G_OPTION_ARG_NONE, &gc.stress.compares_output,
         "Treat changed standard output as a failure", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("-- COMMAND...");
    g_option_context_set_summary(
        context,
        "Forces garbage collections at each distinct allocation stack, and names the ones\n"
        "that break the command. Exits 0 if none does, 1 on a finding, and 2 if nothing\n"
        "was tested.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!stress_start(&gc.stress, context, argc, argv))
        return stress_finish(&gc.stress, EXIT_TROUBLE);
    if (replay_is_debugged(&gc.stress))
        return stress_finish(&gc.stress, replay_debug(&gc.stress));

    g_autoptr(GArray) excluded = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GPtrArray) explained_types = g_ptr_array_new();
    gc.excluded = excluded;
    gc.explained_types = explained_types;
    gc.tally.stress = &gc.stress;
    int status = stress_and_summarise(&gc);
    if (gc.first_run != gc.stress.usual)
        run_free(gc.first_run);
    return stress_finish(&gc.stress, status);
}
