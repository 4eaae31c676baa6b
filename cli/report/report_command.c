/* stackshake report: merges or compares results files, and writes them in one of several formats.
 */
#include "cli/base/commands.h"

#include "cli/base/flags.h"
#include "cli/base/message.h"
#include "cli/base/output_file.h"
#include "formats.h"
#include "growth.h"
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
    /* Text and HTML have neither. */
    void (*write)(const struct results *results, FILE *stream);
    void (*write_weighed)(const struct results *results, enum site_weight weight, FILE *stream);
} formats[] = {
    {"text", ".txt", NULL, NULL},
    {"json", ".json", results_write_json, NULL},
    {"folded", ".folded", NULL, folded_write},
    {"pprof", ".pb.gz", NULL, pprof_write},
    {"html", ".html", NULL, NULL},
    {"junit", ".xml", junit_write, NULL},
    {"sarif", ".sarif", sarif_write, NULL},
    {"github", NULL, github_write, NULL},
};

struct report {
    const struct format *format;
    struct results *results;
    int top_sites;
    gboolean is_verbose, is_diff;
    const char *sort; /* or null */
    enum site_weight weight;
    char *change;     /* the summary of a diff */
    GArray *declines; /* of a diff in HTML */
};

static bool is_html(const struct report *report)
{
    return strcmp(report->format->name, "html") == 0;
}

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

/* `usual` is for files whose frees were not tracked. */
static bool choose_weight(struct report *report, const char *path, const struct results *results,
                          enum site_weight usual)
{
    if (!report->sort)
        report->weight = results->held.is_known ? WEIGHT_LIVE : usual;
    if (results->held.is_known || !weight_needs_frees(report->weight))
        return true;
    message("--sort %s needs results of 'stackshake sites --live', which %s does not hold",
            report->sort, path);
    return false;
}

static struct results *load_growth(struct report *report, char *const *paths)
{
    struct results *before = results_load(paths[0]);
    struct results *after = before ? results_load(paths[1]) : NULL, *growth = NULL;
    bool is_older_poorer = after && !before->held.is_known;
    if (after && choose_weight(report, paths[!is_older_poorer], is_older_poorer ? before : after,
                               WEIGHT_BYTES))
        growth = growth_between(before, after, report->weight, &report->change,
                                is_html(report) ? &report->declines : NULL);
    results_free(before);
    results_free(after);
    return growth;
}

static struct results *load(struct report *report, char *const *paths)
{
    if (report->is_diff)
        return load_growth(report, paths);
    struct results *merged = load_and_merge(paths);
    if (merged && !choose_weight(report, paths[0], merged, WEIGHT_COUNT))
        g_clear_pointer(&merged, results_free);
    return merged;
}

static void write_report(FILE *stream, const void *context)
{
    const struct report *report = context;
    struct text_report text = text_report_on(stream, report->results, report->is_verbose);
    if (report->format->write)
        report->format->write(report->results, stream);
    else if (report->format->write_weighed)
        report->format->write_weighed(report->results, report->weight, stream);
    else if (is_html(report))
        html_write(
            &(struct html_page){report->results, report->weight, report->change, report->declines},
            stream);
    else
        text_report_all(&text, report->change, (size_t)report->top_sites, report->weight);
}

int report_command(int argc, char **argv)
{
    struct report report = {.top_sites = DEFAULT_TOP_SITES};
    g_autofree char *format = NULL, *output = NULL, *sort = NULL;
    g_auto(GStrv) inputs = NULL;
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format,
         FORMAT_NAMES " (default: by the suffix of FILE, else text)", "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Write to FILE instead of standard output", "FILE"},
        {"top", 0, 0, G_OPTION_ARG_INT, &report.top_sites,
         "List the first N sites in text (default: 10)", "N"},
        {"sort", 0, 0, G_OPTION_ARG_FILENAME, &sort,
         WEIGHT_NAMES ": what ranks sites in text, and weighs them in graphs", "WEIGHT"},
        {"diff", 0, 0, G_OPTION_ARG_NONE, &report.is_diff,
         "Take two files, OLD and NEW, and report what grew", NULL},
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
    if (report.is_diff && g_strv_length(inputs) != 2)
        return trouble("--diff takes two results files: OLD NEW");
    report.sort = sort;
    if (sort && !weight_parse(sort, &report.weight))
        return EXIT_TROUBLE;
    if (report.top_sites < 0)
        return trouble("--top takes a number from 0 up");
    if (report.format->write_weighed == pprof_write && !output && isatty(STDOUT_FILENO))
        return trouble("pprof is a binary format: save it with -o FILE");
    bool loses_nothing = report.format->write == results_write_json && !report.is_diff;
    if (!loses_nothing && output_file_is_among(output, inputs))
        return trouble("the report would replace %s, which holds the results", output);

    report.results = load(&report, inputs);
    bool written = report.results && output_file_write(output, write_report, &report);
    results_free(report.results);
    g_free(report.change);
    g_clear_pointer(&report.declines, g_array_unref);
    return written ? EXIT_CLEAN : EXIT_TROUBLE;
}
