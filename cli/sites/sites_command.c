/* stackshake sites: runs a command once, and counts what it allocates and holds per site. */
#include "cli/base/commands.h"
#include "cli/base/message.h"
#include "cli/run/agent_flags.h"
#include "cli/run/launcher.h"
#include "cli/run/preload.h"
#include "site_summary.h"

static void make_room(struct run *run)
{
    holdings_make_room(run->tag, run->table);
}

int sites_command(int argc, char **argv)
{
    g_auto(SiteSummary) summary = {.stream = stderr};
    gboolean is_live = FALSE;
    const GOptionEntry entries[] = {
        {"live", 0, 0, G_OPTION_ARG_NONE, &is_live,
         "Track frees too, to tell what each site holds at exit and at the peak", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("-- COMMAND...");
    g_option_context_set_summary(context, "Counts a command's allocations per distinct stack. "
                                          "Exits as the command does.");
    g_option_context_add_main_entries(context, entries, NULL);
    site_summary_add_flags(&summary, context);
    agent_flags_add(context, FOR_SITES);
    char **command = agent_flags_parse(context, argc, argv);
    if (!command || !site_summary_check(&summary))
        return EXIT_TROUBLE;
    g_autofree char *path = preload_find_command(command[0]);
    if (!path || !preload_export())
        return EXIT_TROUBLE;

    g_autoptr(Holdings) holdings = holdings_new();
    launcher_start(path, command);
    g_autoptr(Run) run = launcher_run(&(struct run_request){
        .orders = {.mode = RUN_SITES,
                   .records_all = true,
                   .follows_frees = is_live || weight_needs_frees(summary.weight)},
        .streams = STREAMS_INHERITED,
        .tick = make_room,
        .tag = holdings,
    });
    launcher_stop();
    if (!run)
        return EXIT_TROUBLE;
    holdings_gather(holdings, run->table, ALL_PROCESSES);
    if (!site_summary_give(&summary, run->table, holdings, command))
        return EXIT_TROUBLE;
    return run->ending == RUN_KILLED ? EXIT_SIGNALLED + run->status : run->status;
}
