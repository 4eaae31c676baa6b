/* Writes replay commands, and runs one under a debugger. */
#include "replay.h"

#include "cli/base/message.h"
#include "cli/results/shell_line.h"
#include "cli/run/agent_flags.h"
#include "cli/table/injection_list.h"

#include <errno.h>

/* The agent's settings that decide which sites there are, and what their ids are. */
static const enum option_id site_options[] = {OPTION_ALL, OPTION_DEPTH, OPTION_MODULE,
                                              OPTION_MAPPING};

char *replay_line_with(const struct stress *stress, const char *only)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    char timeout[G_ASCII_DTOSTR_BUF_SIZE];
    g_strv_builder_add_many(words, program_invocation_name, stress->results->mode, NULL);
    if (only)
        g_strv_builder_add_many(words, "--only", only, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(site_options); i++)
        agent_flags_spell(words, site_options[i]);
    if (stress->compares_output)
        g_strv_builder_add(words, "--compare-output");
    if (stress->seeks_leaks)
        g_strv_builder_add(words, "--leaks");
    if (stress->ignores_failing)
        g_strv_builder_add(words, "--ignore-failing");
    if (stress->timeout > 0)
        g_strv_builder_add_many(words, "--timeout",
                                g_ascii_formatd(timeout, sizeof timeout, "%g", stress->timeout),
                                NULL);
    g_strv_builder_add(words, "--");
    g_strv_builder_addv(words, (const char **)stress->command);
    g_auto(GStrv) line = g_strv_builder_end(words);
    return shell_line(line);
}

char *replay_line(const struct stress *stress, const GArray *injections)
{
    g_autofree char *only = injection_list_text(injections);
    return replay_line_with(stress, only);
}

bool replay_is_debugged(const struct stress *stress)
{
    return stress->stops || stress->in_gdb;
}

/* gdb itself must run without the agent, and cannot load a script, so it starts with env. */
bool replay_start_gdb(const struct stress *stress, const char *own_preload)
{
    static char *gdb, **words;
    if (!(gdb = g_find_program_in_path("gdb"))) {
        message("--gdb needs gdb, which is not installed");
        return false;
    }
    g_autofree char *preload = g_strconcat("LD_PRELOAD=", g_getenv("LD_PRELOAD"), NULL);
    g_setenv("LD_PRELOAD", own_preload ? own_preload : "", TRUE);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "gdb", "-q", "-ex", "handle SIGPWR SIGXCPU nostop noprint",
                            "-ex", "run", "--args", "/usr/bin/env", preload, NULL);
    g_strv_builder_addv(builder, (const char **)stress->command);
    words = g_strv_builder_end(builder);
    launcher_start(gdb, words);
    return true;
}

int replay_debug(const struct stress *stress)
{
    struct run_request request = stress_request(stress, stress->only);
    request.orders.stops_at_injection = stress->stops;
    request.streams = STREAMS_INHERITED;
    request.timeout = 0;
    g_autoptr(Run) run = launcher_run(&request);
    if (!run)
        return EXIT_TROUBLE;
    if (!run->table->injection_count)
        return replay_not_reached(stress);
    return run_has_passed(run) && !run->table->has_touch ? EXIT_CLEAN : EXIT_FINDING;
}

int replay_not_reached(const struct stress *stress)
{
    if (stress->places->len && !stress->only->len)
        return stress_give_up(stress,
                              "no site in scope has a frame at a function or line of --only");
    return stress_give_up(
        stress, "the command did not reach the injections in --only; their ids change when its "
                "code does");
}
