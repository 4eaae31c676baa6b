/* stackshake dex: positions, sizes and register maps of DEX files, and retracing. */
#include "cli/base/commands.h"
#include "cli/base/flags.h"
#include "cli/base/message.h"
#include "cli/base/output_file.h"
#include "dex_input.h"
#include "dex_listing.h"
#include "map_statistics.h"

#include <errno.h>

struct maps_job {
    bool lists;
    struct map_statistics *statistics; /* or null */
    GPtrArray *pools;                  /* GBytes for each DEX file, or null */
};

static gboolean wants_statistics;
static char *pool_path;

static const GOptionEntry maps_options[] = {
    {"stats", 0, 0, G_OPTION_ARG_NONE, &wants_statistics,
     "Print gaps, changed bits and compression instead", NULL},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &pool_path,
     "Write the pool instead, as an .odex file's chunk holds it", "POOL"},
    {0},
};

static int run_lines(char **operands)
{
    return dex_input_visit(operands[0], list_lines, NULL) ? EXIT_CLEAN : EXIT_TROUBLE;
}

static int run_sizes(char **operands)
{
    return dex_input_visit(operands[0], list_sizes, NULL) ? EXIT_CLEAN : EXIT_TROUBLE;
}

static bool visit_maps(void *context, const struct shake_dex *dex, struct shake_format_error *error)
{
    const struct maps_job *job = context;
    struct shake_register_pool *pool = shake_dex_register_pool(dex, error);
    if (!pool)
        return false;

    g_autoptr(GString) name = g_string_new(NULL);
    const struct shake_dex_method *method;
    for (size_t i = 0; (method = shake_dex_method(dex, i)); i++) {
        const struct shake_register_map *map =
            shake_register_pool_find(pool, method->class_index, method->index_in_class);
        if (!map)
            continue;
        if (method->code && shake_register_map_format(map) == SHAKE_REGISTER_MAP_NONE)
            message("%s is too large to have a map", method_name(name, dex, method));
        if (job->lists)
            list_map(method_name(name, dex, method), map);
        if (job->statistics)
            map_statistics_add(job->statistics, map);
    }
    if (job->pools) {
        size_t size;
        const void *bytes = shake_register_pool_bytes(pool, &size);
        g_ptr_array_add(job->pools, g_bytes_new(bytes, size));
    }
    shake_register_pool_free(pool);
    return true;
}

static int run_maps(char **operands)
{
    if (output_file_is_among(pool_path, operands))
        return trouble("the pool would replace %s, which it is made from", pool_path);
    struct map_statistics statistics = {0};
    g_autoptr(GPtrArray) pools = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    struct maps_job job = {.lists = !wants_statistics && !pool_path,
                           .statistics = wants_statistics ? &statistics : NULL,
                           .pools = pool_path ? pools : NULL};
    if (!dex_input_visit(operands[0], visit_maps, &job))
        return EXIT_TROUBLE;
    if (wants_statistics)
        map_statistics_print(&statistics);
    if (!pool_path)
        return EXIT_CLEAN;
    if (pools->len > 1)
        return trouble("%s holds %u DEX files, but a pool is for one; unpack the one you want",
                       operands[0], pools->len);
    gsize size;
    const void *bytes = g_bytes_get_data(pools->pdata[0], &size);
    return output_file_save(pool_path, bytes, size) ? EXIT_CLEAN : EXIT_TROUBLE;
}

static int retrace(const struct shake_mapping *mapping, const char *name, FILE *trace)
{
    struct shake_format_error error;
    if (shake_mapping_retrace(mapping, trace, stdout, &error))
        return EXIT_CLEAN;
    if (ferror(trace))
        return trouble("cannot read %s: %s", name, g_strerror(errno));
    return trouble("%s: at offset %zu: %s", name, error.offset, error.reason);
}

static int run_retrace(char **operands)
{
    bool from_file = operands[1] && !g_str_equal(operands[1], "-");
    FILE *trace = from_file ? fopen(operands[1], "re") : stdin;
    if (!trace)
        return trouble("cannot read %s: %s", operands[1], g_strerror(errno));
    if (!from_file) /* it may be a log that is still being written */
        setlinebuf(stdout);

    struct shake_mapping *mapping = mapping_input_load(operands[0]);
    int status = mapping ? retrace(mapping, from_file ? operands[1] : "standard input", trace)
                         : EXIT_TROUBLE;
    shake_mapping_free(mapping);
    if (from_file)
        fclose(trace);
    return status;
}

static const struct action {
    const char *name, *operands, *summary;
    int max_operands;
    const GOptionEntry *options;
    int (*run)(char **operands);
} actions[] = {
    {"lines", "FILE", "Print each position: method, pc and line.", 1, NULL, run_lines},
    {"sizes", "FILE", "Print each method's bytes: code, debug information and their sum.", 1, NULL,
     run_sizes},
    {"maps", "FILE", "Print each GC point: method, pc and the registers that hold references.", 1,
     maps_options, run_maps},
    {"retrace", "MAPPING [TRACE]", "Restore the names and lines in an obfuscated stack trace.", 2,
     NULL, run_retrace},
};

static void print_usage(FILE *stream)
{
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        fprintf(stream, "%s stackshake dex %s %s%s\n           %s\n",
                i ? "      " : "usage:", actions[i].name,
                actions[i].options ? "[--stats] [-o POOL] " : "", actions[i].operands,
                actions[i].summary);
    fputs("\nFILE is a .dex, .odex, .apk or .jar file. TRACE is standard input if left out.\n",
          stream);
}

static int run_action(const struct action *action, int argc, char **argv)
{
    g_autofree char *subcommand = g_strconcat("dex ", action->name, NULL);
    g_autoptr(GOptionContext) options = g_option_context_new(action->operands);
    g_auto(GStrv) operands = NULL;
    const GOptionEntry rest[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, NULL}, {0}};
    g_option_context_set_summary(options, action->summary);
    g_option_context_add_main_entries(options, rest, NULL);
    if (action->options)
        g_option_context_add_main_entries(options, action->options, NULL);
    if (!flags_parse(options, subcommand, &argc, &argv))
        return EXIT_TROUBLE;
    if (!operands || g_strv_length(operands) > (unsigned)action->max_operands)
        return trouble("usage: stackshake %s %s", subcommand, action->operands);

    int status = action->run(operands);
    if (fflush(stdout) != 0 || ferror(stdout))
        return trouble("cannot write standard output: %s", g_strerror(errno));
    return status;
}

int dex_command(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_TROUBLE;
    }
    if (g_str_equal(argv[1], "--help") || g_str_equal(argv[1], "-h")) {
        print_usage(stdout);
        return EXIT_CLEAN;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (g_str_equal(argv[1], actions[i].name))
            return run_action(&actions[i], argc - 1, argv + 1);
    return trouble("unknown action '%s'; see 'stackshake dex --help'", argv[1]);
}
