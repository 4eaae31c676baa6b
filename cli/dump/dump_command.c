/* stackshake dump: prints the stacks of a process, a tree of them, or a core. */
#include "agent/shared/snapshot_print.h"
#include "cli/base/commands.h"
#include "cli/base/flags.h"
#include "cli/base/message.h"
#include "cli/base/output_file.h"
#include "core_dump.h"
#include "dump_client.h"
#include "dump_json.h"
#include "process_tree.h"

#include <stdlib.h>
#include <unistd.h>

struct options {
    gboolean as_json, is_managed, is_tree;
    char *core, *program;
};

/* Frees the snapshot too. */
static bool print(struct snapshot *snapshot, bool as_json)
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
    snapshot_free(snapshot);
    return printed;
}

static unsigned flags_of(const struct options *options)
{
    return options->is_managed ? DUMP_HIDES_RUNTIME : 0;
}

static int dump_core(const struct options *options)
{
    struct snapshot snapshot = {0};
    enum core_outcome outcome =
        core_dump_take(options->core, options->program, flags_of(options), &snapshot);
    return outcome != CORE_REFUSED && print(&snapshot, options->as_json) && outcome == CORE_READ
               ? EXIT_CLEAN
               : EXIT_TROUBLE;
}

/* A descendant that ends before its turn is no trouble. */
static int dump_processes(const GArray *pids, const struct options *options)
{
    int status = EXIT_CLEAN;
    for (guint i = 0; i < pids->len; i++) {
        pid_t pid = g_array_index(pids, pid_t, i);
        g_autofree char *problem = NULL;
        struct snapshot snapshot = {0};
        if (dump_fetch(pid, flags_of(options), &snapshot, &problem)) {
            if (!print(&snapshot, options->as_json))
                return EXIT_TROUBLE;
        } else if (i == 0 || process_tree_is_alive(pid)) {
            status = trouble("%s", problem);
        }
    }
    return status;
}

static int dump_process(const char *word, const struct options *options)
{
    gint64 number;
    if (!g_ascii_string_to_signed(word, 10, 1, G_MAXINT, &number, NULL))
        return trouble("'%s' is not a process id%s", word,
                       g_file_test(word, G_FILE_TEST_IS_REGULAR) ? "; a core needs --core" : "");
    /* `top -H` and `ps -L` show the ids of threads. */
    g_autofree char *process = process_tree_status((pid_t)number, "Tgid");
    pid_t pid = (pid_t)(process ? strtol(process, NULL, 10) : number), own = getpid();
    g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof pid);
    g_array_append_vals(pids, options->is_tree ? &own : &pid, 1);
    g_autoptr(GArray) tree = options->is_tree ? process_tree_list(pid, pids) : NULL;
    return dump_processes(tree ?: pids, options);
}

int dump_command(int argc, char **argv)
{
    struct options options = {0};
    const GOptionEntry entries[] = {
        {"tree", 0, 0, G_OPTION_ARG_NONE, &options.is_tree, "Dump the process's descendants too",
         NULL},
        {"core", 0, 0, G_OPTION_ARG_FILENAME, &options.core,
         "Dump a core file instead of a process", "FILE"},
        {"exe", 0, 0, G_OPTION_ARG_FILENAME, &options.program,
         "The core's program, if it has moved", "FILE"},
        {"managed", 0, 0, G_OPTION_ARG_NONE, &options.is_managed,
         "Leave out the native frames of the runtime itself", NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options.as_json,
         "Print JSON instead of text, one line a process", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("[PID]");
    g_option_context_set_summary(context,
                                 "Prints the stack of every thread of a process, which goes "
                                 "on, or of a core file.");
    g_option_context_add_main_entries(context, entries, NULL);
    bool is_parsed = flags_parse(context, "dump", &argc, &argv);
    g_autofree char *core = options.core, *program = options.program;
    if (!is_parsed)
        return EXIT_TROUBLE;
    if (core ? argc != 1 || options.is_tree : argc != 2 || program)
        return trouble("usage: stackshake dump [--json] [--managed] {[--tree] PID | --core FILE "
                       "[--exe FILE]}");
    return core ? dump_core(&options) : dump_process(argv[1], &options);
}
