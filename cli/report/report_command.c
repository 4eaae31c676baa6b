/* stackshake report: merges results files, and writes them in one of several formats. */
#include "cli/base/commands.h"

#include "cli/base/flags.h"
#include "cli/base/message.h"
#include "cli/base/output_file.h"
#include "formats.h"
#include "text_report.h"

#include <string.h>
#include <unistd.h>

#define FORMAT_NAMES "text, json, folded, pprof, html, junit, sarif or github"
enum {
    DEFAULT_TOP_SITES = 10
};

static const struct format {
    const char *name;
    const char *suffix;
    void (*write)(const struct results *results, FILE *stream); /* null for text */
} formats[] = {
    {"text", ".txt", NULL},
    {"json", ".json", results_write_json},
    {"folded", ".folded", folded_write},
    {"pprof", ".pb.gz", pprof_write},
    {"html", ".html", html_write},
    {"junit", ".xml", junit_write},
    {"sarif", ".sarif", sarif_write},
    {"github", NULL, github_write},
};

struct report {
    const struct format *format;
    struct results *results;
    int top_sites;
    gboolean is_verbose;
};

static const struct format *choose_format(const char *name, const char *output)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (name ? strcmp(name, formats[i].name) == 0
                 : output && formats[i].suffix && g_str_has_suffix(output, formats[i].suffix))
            return &formats[i];
    return name ? NULL : &formats[0];
}

static struct results *load_and_merge(char *const *paths)
{
    struct results *merged = results_load(paths[0]);
    for (size_t i = 1; merged && paths[i]; i++) {
        struct results *other = results_load(paths[i]);
        if (other && other->id_scheme == merged->id_scheme) {
            results_merge(merged, other);
        } else {
            if (other)
                message("cannot merge %s with %s: their site ids follow schemes %u and %u",
                        paths[i], paths[0], other->id_scheme, merged->id_scheme);
            g_clear_pointer(&merged, results_free);
        }
        results_free(other);
    }
    return merged;
}

static void write_report(FILE *stream, const void *context)
{
    const struct report *report = context;
    if (report->format->write) {
        report->format->write(report->results, stream);
        return;
    }
    struct text_report text = text_report_on(stream, report->results, report->is_verbose);
    text_report_all(&text, (size_t)report->top_sites);
}

int report_command(int argc, char **argv)
{
    struct report report = {.top_sites = DEFAULT_TOP_SITES};
    g_autofree char *format = NULL, *output = NULL;
    g_auto(GStrv) inputs = NULL;
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format,
         FORMAT_NAMES " (default: by the suffix of FILE, else text)", "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Write to FILE instead of standard output", "FILE"},
        {"top", 0, 0, G_OPTION_ARG_INT, &report.top_sites,
         "List the N busiest sites in text (default: 10)", "N"},
        {"verbose", 0, 0, G_OPTION_ARG_NONE, &report.is_verbose, VERBOSE_HELP, NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &inputs, NULL, "RESULTS..."},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, "Merges files saved by 'stackshake gc|oom|sites -o', "
                                          "and writes a report of them.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!flags_parse(context, "report", &argc, &argv))
        return EXIT_TROUBLE;

    report.format = choose_format(format, output);
    if (!report.format)
        return trouble("unknown format '%s': choose " FORMAT_NAMES, format);
    if (!inputs)
        return trouble("name a results file; see 'stackshake report --help'");
    if (report.top_sites < 0)
        return trouble("--top takes a number from 0 up");
    if (report.format->write == pprof_write && !output && isatty(STDOUT_FILENO))
        return trouble("pprof is a binary format: save it with -o FILE");
    if (report.format->write != results_write_json && output_file_is_among(output, inputs))
        return trouble("the report would replace %s, which holds the results", output);

    report.results = load_and_merge(inputs);
    bool written = report.results && output_file_write(output, write_report, &report);
    results_free(report.results);
    return written ? EXIT_CLEAN : EXIT_TROUBLE;
}
