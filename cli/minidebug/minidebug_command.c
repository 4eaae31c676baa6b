/* stackshake minidebug: strips an executable or library, and embeds mini-debug-info. */
#include "cli/base/commands.h"

#include "cli/base/flags.h"
#include "cli/base/message.h"
#include "runtime/debuginfo/minidebug/minidebug.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

static void print_sizes(const char *output, const struct shake_minidebug_report *report)
{
    uint64_t stripped = report->output_size - report->section_size;
    g_autoptr(GString) content = g_string_new(NULL);
    g_string_printf(content, "%" PRIu64 " symbol%s", report->symbol_count,
                    report->symbol_count == 1 ? "" : "s");
    if (report->frame_size)
        g_string_append_printf(content, ", %" PRIu64 " bytes of .debug_frame", report->frame_size);
    if (report->line_size)
        g_string_append_printf(content, ", %" PRIu64 " bytes of .debug_line", report->line_size);

    message("wrote %s\n"
            "  input           %12" PRIu64 " bytes\n"
            "  stripped        %12" PRIu64 " bytes\n"
            "  .gnu_debugdata  %12" PRIu64 " bytes, %.1f%% of stripped: %s\n"
            "  output          %12" PRIu64 " bytes",
            output, report->input_size, stripped, report->section_size,
            100.0 * (double)report->section_size / (double)stripped, content->str,
            report->output_size);
}

int minidebug_command(int argc, char **argv)
{
    g_autofree char *output = NULL;
    g_auto(GStrv) inputs = NULL;
    gboolean lines = FALSE;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Save the result as OUTPUT, which may be INPUT", "OUTPUT"},
        {"lines", 0, 0, G_OPTION_ARG_NONE, &lines, "Keep line tables too", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &inputs, NULL, "INPUT -o OUTPUT"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(
        context, "Strips an executable or shared library, and embeds its function symbols and\n"
                 ".debug_frame, compressed, so that backtraces keep their names.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!flags_parse(context, "minidebug", &argc, &argv))
        return EXIT_TROUBLE;
    if (!inputs || inputs[1] || !output)
        return trouble("name one INPUT and -o OUTPUT; see 'stackshake minidebug --help'");

    struct shake_minidebug_report report = {0};
    const char *path = strcmp(output, "-") == 0 ? "/dev/stdout" : output;
    if (minidebug_file(inputs[0], path, lines ? SHAKE_MINIDEBUG_LINES : 0, &report) != 0)
        return trouble("%s", report.error);
    print_sizes(output, &report);
    if (lines && !report.line_size)
        message("%s has no line tables to keep; compile it with -g", inputs[0]);
    return EXIT_CLEAN;
}
