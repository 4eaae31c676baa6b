/* stackshake run: becomes the command, with the dump armed. */
#include "agent_flags.h"
#include "cli/base/commands.h"
#include "cli/base/message.h"
#include "preload.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

int run_command(int argc, char **argv)
{
    g_autoptr(GOptionContext) context = g_option_context_new("-- COMMAND...");
    g_option_context_set_summary(context,
                                 "Runs COMMAND so that SIGQUIT or 'stackshake dump' prints "
                                 "the stack of every thread.");
    agent_flags_add(context, FOR_RUN);
    char **command = agent_flags_parse(context, argc, argv);
    g_autofree char *path = command ? preload_find_program(*command) : NULL;
    if (!path || !preload_export())
        return EXIT_TROUBLE;
    const char *obstacle = preload_obstacle(path);
    if (obstacle)
        message("warning: %s %s, so it runs without the agent: it gives no dumps, and SIGQUIT may "
                "end it",
                *command, obstacle);
    execvp(path, command);
    return trouble("cannot run %s: %s", *command, strerror(errno));
}
