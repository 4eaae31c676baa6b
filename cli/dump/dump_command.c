/* stackshake dump: asks an armed process for a dump, and prints it. */
#include "commands.h"
#include "dump_client.h"
#include "dump_json.h"
#include "message.h"
#include "output_file.h"
#include "snapshot_print.h"

#include <stdlib.h>

static bool parse_arguments(int argc, char **argv, gboolean *as_json, pid_t *pid)
{
    const GOptionEntry flags[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, as_json, "Print JSON instead of text", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("PID");
    g_autoptr(GError) error = NULL;
    g_set_prgname("stackshake dump");
    g_option_context_set_summary(context, "Prints the stack of every thread of a process that has "
                                          "the agent. The process goes on.");
    g_option_context_add_main_entries(context, flags, NULL);

    gint64 number;
    if (!g_option_context_parse(context, &argc, &argv, &error)) {
        message("%s; see 'stackshake dump --help'", error->message);
    } else if (argc != 2) {
        message("usage: stackshake dump [--json] PID");
    } else if (!g_ascii_string_to_signed(argv[1], 10, 1, G_MAXINT, &number, NULL)) {
        message("'%s' is not a process id", argv[1]);
    } else {
        *pid = (pid_t)number;
        return true;
    }
    return false;
}

static bool print(const struct snapshot *snapshot, bool as_json)
{
    struct buffer text = {0};
    if (as_json) {
        char *line = dump_json(snapshot);
        buffer_add_text(&text, line);
        buffer_add_text(&text, "\n");
        free(line);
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
    pid_t pid;
    if (!parse_arguments(argc, argv, &as_json, &pid))
        return EXIT_TROUBLE;

    g_autofree char *problem = NULL;
    struct snapshot snapshot = {0};
    if (!dump_fetch(pid, &snapshot, &problem))
        return trouble("%s", problem);
    bool printed = print(&snapshot, as_json);
    snapshot_free(&snapshot);
    return printed ? EXIT_CLEAN : EXIT_TROUBLE;
}
