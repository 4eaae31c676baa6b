/* stackshake dump: asks an armed process for a dump, and prints it. */
#include "agent/shared/snapshot_print.h"
#include "cli/base/commands.h"
#include "cli/base/flags.h"
#include "cli/base/message.h"
#include "cli/base/output_file.h"
#include "dump_client.h"
#include "dump_json.h"

#include <stdlib.h>

static bool print(const struct snapshot *snapshot, bool as_json)
{
    struct buffer text = {0};
    if (as_json) {
        g_autofree char *line = dump_json(snapshot);
        buffer_add_text(&text, line);
        buffer_add_text(&text, "\n");
    } else {
        snapshot_print(snapshot, &text);
    }
    bool printed = output_file_save(NULL, text.bytes, text.size);
    buffer_free(&text);
    return printed;
}

int dump_command(int argc, char **argv)
{
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON instead of text", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("PID");
    g_option_context_set_summary(context, "Prints the stack of every thread of a process that has "
                                          "the agent. The process goes on.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!flags_parse(context, "dump", &argc, &argv))
        return EXIT_TROUBLE;
    if (argc != 2)
        return trouble("usage: stackshake dump [--json] PID");
    gint64 pid;
    if (!g_ascii_string_to_signed(argv[1], 10, 1, G_MAXINT, &pid, NULL))
        return trouble("'%s' is not a process id", argv[1]);

    g_autofree char *problem = NULL;
    struct snapshot snapshot = {0};
    if (!dump_fetch((pid_t)pid, &snapshot, &problem))
        return trouble("%s", problem);
    bool printed = print(&snapshot, as_json);
    snapshot_free(&snapshot);
    return printed ? EXIT_CLEAN : EXIT_TROUBLE;
}
