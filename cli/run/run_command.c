/* stackshake run: becomes the command, with the dump armed; or watches it for a time. */
#include "agent_flags.h"
#include "cli/base/commands.h"
#include "cli/base/message.h"
#include "preload.h"
#include "watchdog.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Returns 0 for anything but a time from a millisecond to a year. */
static double parse_seconds(const char *text)
{
    const double shortest = 0.001, longest = 366 * 24 * 60 * 60;
    char *end;
    double seconds = g_ascii_strtod(text, &end);
    return !*end && seconds >= shortest && seconds <= longest ? seconds : 0;
}

int run_command(int argc, char **argv)
{
    g_autofree char *timeout = NULL;
    const GOptionEntry entries[] = {
        {"timeout", 0, 0, G_OPTION_ARG_STRING, &timeout,
         "After this long, dump all of the command's processes, end them, and exit 124", "SECONDS"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("-- COMMAND...");
    g_option_context_set_summary(context,
                                 "Runs COMMAND so that SIGQUIT or 'stackshake dump' prints "
                                 "the stack of every thread.");
    g_option_context_add_main_entries(context, entries, NULL);
    agent_flags_add(context, FOR_RUN);
    char **command = agent_flags_parse(context, argc, argv);
    if (command && timeout && parse_seconds(timeout) == 0)
        return trouble("--timeout needs a number of seconds, from 0.001 to a year's, not '%s'",
                       timeout);
    g_autofree char *path = command ? preload_find_program(*command) : NULL;
    if (!path || !preload_export())
        return EXIT_TROUBLE;
    const char *obstacle = preload_obstacle(path);
    if (obstacle)
        message("warning: %s %s, so it runs without the agent: it gives no dumps, and SIGQUIT may "
                "end it",
                *command, obstacle);
    if (timeout)
        watchdog_start(parse_seconds(timeout));
    execvp(path, command);
    return trouble("cannot run %s: %s", *command, strerror(errno));
}
