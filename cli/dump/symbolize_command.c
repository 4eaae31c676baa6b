/* stackshake symbolize: adds functions and lines to a saved dump.
 *
 * It is a filter. Only the lines of native frames change, so a dump may stand among other output. A
 * file is used only if it has the build id that the dump gives. */
#include "agent/shared/snapshot_print.h"
#include "cli/base/commands.h"
#include "cli/base/flags.h"
#include "cli/base/message.h"
#include "cli/base/output_file.h"
#include "cli/results/safe_text.h"
#include "cli/results/text_file.h"
#include "saved_dump.h"
#include "source_naming.h"
#include "unwind/symbols/symbolizer.h"

struct module_files {
    struct symbolizer *symbolizer;
    bool has_lines;
    char *complaint; /* for when it turns out to have none */
};

struct filter {
    char **debug_files;
    GHashTable *modules; /* from a build id and a path to struct module_files */
    GPtrArray *order;
    struct snapshot texts;
    struct buffer output;
};

static void module_files_free(void *pointer)
{
    struct module_files *files = pointer;
    symbolizer_close(files->symbolizer);
    g_free(files->complaint);
    g_free(files);
}

static struct module_files *open_files(const struct filter *filter, const struct saved_frame *frame,
                                       const char *build_id)
{
    struct module_files *files = g_new0(struct module_files, 1);
    if (!frame->file.build_id_size) {
        files->complaint = g_strdup_printf("the dump gives no build id for %s", frame->path);
        return files;
    }
    for (char **path = filter->debug_files; path && *path && !files->symbolizer; path++)
        files->symbolizer = symbolizer_open(*path, &frame->file);
    if (!files->symbolizer)
        files->symbolizer = symbolizer_open(frame->path, &frame->file);
    files->complaint =
        g_strdup_printf("found no debug file for %s (build id %s)%s", frame->path, build_id,
                        !files->symbolizer && g_file_test(frame->path, G_FILE_TEST_EXISTS)
                            ? "; the file there is a different one"
                            : "");
    return files;
}

static struct module_files *files_of(struct filter *filter, const struct saved_frame *frame)
{
    struct buffer digits = {0};
    snapshot_print_build_id(&frame->file, &digits);
    g_autofree char *key = g_strconcat(digits.bytes ?: "", " ", frame->path, NULL);
    struct module_files *files = g_hash_table_lookup(filter->modules, key);
    if (!files) {
        files = open_files(filter, frame, digits.bytes);
        g_hash_table_insert(filter->modules, g_steal_pointer(&key), files);
        g_ptr_array_add(filter->order, files);
    }
    buffer_free(&digits);
    return files;
}

/* Returns false if nothing new is known of the frame. */
static bool add_named(struct filter *filter, const struct saved_frame *saved)
{
    if (saved->path[0] == '[')
        return false;
    struct module_files *files = files_of(filter, saved);
    files->has_lines |= saved->has_source;
    if (saved->has_source)
        return false;
    struct source_frame sources[SYMBOLIZER_MAX_FRAMES];
    size_t count = symbolizer_lookup(files->symbolizer, saved->address, saved->is_exact, sources,
                                     G_N_ELEMENTS(sources));
    files->has_lines |= sources[0].file != NULL;
    if (!sources[0].file && !sources[0].function)
        return false;
    for (size_t i = 0; i < count; i++) {
        struct snapshot_frame frame = {0};
        source_naming_apply(&filter->texts, &frame, &sources[i]);
        buffer_add(&filter->output, saved->line, saved->head_size);
        snapshot_print_function(&filter->texts, &frame, &filter->output);
        buffer_add(&filter->output, saved->marks, (size_t)(saved->end - saved->marks));
        if (i + 1 < count && saved->end[-1] != '\n')
            buffer_add_text(&filter->output, "\n");
    }
    return true;
}

static void filter_text(struct filter *filter, const char *text, size_t size, const GArray *frames)
{
    const char *copied = text;
    for (guint i = 0; i < frames->len; i++) {
        const struct saved_frame *frame = &g_array_index(frames, struct saved_frame, i);
        buffer_add(&filter->output, copied, (size_t)(frame->line - copied));
        copied = add_named(filter, frame) ? frame->end : frame->line;
    }
    buffer_add(&filter->output, copied, (size_t)(text + size - copied));
}

static int symbolize(const char *path, char **debug_files)
{
    size_t size;
    g_autofree char *text = text_file_read(path ?: "/dev/stdin", &size);
    if (!text)
        return EXIT_TROUBLE;
    g_autoptr(GArray) frames = saved_dump_parse(text, size);
    if (!frames->len)
        return trouble("%s has no native frames of a dump%s", path ?: "the input",
                       text[0] == '{' ? "; give its text, not its JSON" : "");

    g_autoptr(GHashTable) modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) order = g_ptr_array_new_with_free_func(module_files_free);
    struct filter filter = {.debug_files = debug_files, .modules = modules, .order = order};
    filter_text(&filter, text, size, frames);
    bool is_saved = output_file_save(NULL, filter.output.bytes, filter.output.size);
    for (guint i = 0; i < order->len; i++) {
        const struct module_files *files = order->pdata[i];
        g_autofree char *complaint = safe_text(files->complaint, TEXT_LINE);
        if (!files->has_lines)
            message("no lines: %s", complaint);
    }
    buffer_free(&filter.output);
    snapshot_free(&filter.texts);
    return is_saved ? EXIT_CLEAN : EXIT_TROUBLE;
}

int symbolize_command(int argc, char **argv)
{
    g_auto(GStrv) debug_files = NULL;
    const GOptionEntry entries[] = {
        {"debug-file", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &debug_files,
         "Also try this debug file or unstripped build; may be repeated", "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("[FILE]");
    g_option_context_set_summary(context, "Copies a saved dump, or standard input, and adds "
                                          "functions, files and lines from debug files.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!flags_parse(context, "symbolize", &argc, &argv))
        return EXIT_TROUBLE;
    if (argc > 2)
        return trouble("usage: stackshake symbolize [--debug-file FILE] [FILE]");
    for (char **path = debug_files; path && *path; path++) {
        struct symbolizer *symbolizer = symbolizer_open(*path, NULL);
        if (!symbolizer)
            return trouble("%s is missing, or is not an ELF file", *path);
        symbolizer_close(symbolizer);
    }
    return symbolize(argc == 2 && strcmp(argv[1], "-") != 0 ? argv[1] : NULL, debug_files);
}
