/* Reads the lines of source that frames name, each file once. */
#include "source_text.h"

#include <string.h>
#include <sys/stat.h>

enum {
    MAX_FILE_SIZE = 64 << 20, /* SQLite as one file has 9 MB */
    MAX_SHOWN_BYTES = 200,
};

/* Moves only forward in one file. Starts zeroed. */
struct reader {
    const char *path;
    char *text;
    const char *at, *end; /* `at` is null past the last line */
    uint32_t line;
};

static void open_file(struct reader *reader, const char *path)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    struct stat status;
    size_t size;
    g_free(reader->text);
    *reader = (struct reader){.path = path, .line = 1};
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_FILE_SIZE ||
        !g_file_get_contents(path, &reader->text, &size, NULL))
        return;
    bool has_mark = g_str_has_prefix(reader->text, byte_order_mark);
    reader->at = reader->text + (has_mark ? strlen(byte_order_mark) : 0);
    reader->end = reader->text + size;
}

static char *read_line(struct reader *reader, const struct result_frame *frame)
{
    if (reader->path != frame->file)
        open_file(reader, frame->file);
    for (; reader->at && reader->line < frame->line; reader->line++) {
        const char *newline = memchr(reader->at, '\n', (size_t)(reader->end - reader->at));
        reader->at = newline ? newline + 1 : NULL;
    }
    if (!reader->at)
        return NULL;
    g_autofree char *line = g_strndup(reader->at + strspn(reader->at, " \t"), MAX_SHOWN_BYTES);
    line[strcspn(line, "\n")] = '\0';
    g_strstrip(g_strdelimit(line, "\t", ' '));
    return *line ? g_steal_pointer(&line) : NULL;
}

char *source_text_of(const struct result_frame *frame)
{
    struct reader reader = {0};
    char *line = frame->file && frame->line ? read_line(&reader, frame) : NULL;
    g_free(reader.text);
    return line;
}

static void mark(bool *is_wanted, struct result_stack stack)
{
    for (uint32_t i = 0; i < stack.depth; i++)
        is_wanted[stack.frames[i]] = true;
}

static void mark_finding(bool *is_wanted, const struct results *results,
                         const struct result_finding *finding)
{
    mark(is_wanted, finding->stack);
    mark(is_wanted, finding->touched);
    if (finding->lost) {
        mark(is_wanted, finding->lost->stack);
        mark(is_wanted, finding->lost->used);
        mark(is_wanted, finding->lost->holder_stack);
    }
    for (uint32_t i = 0; i < finding->leak_count; i++)
        mark(is_wanted, finding->leaks[i].stack);
    for (uint32_t i = 0; i < finding->injection_count; i++) {
        const struct result_site *site = results_find_site(results, finding->injections[i].site);
        if (site)
            mark(is_wanted, site->stack);
    }
}

static gint by_place(gconstpointer left, gconstpointer right)
{
    const struct result_frame *a = *(void *const *)left, *b = *(void *const *)right;
    return a->file != b->file ? strcmp(a->file, b->file)
                              : (a->line > b->line) - (a->line < b->line);
}

void source_text_keep(struct results *results)
{
    bool *is_wanted = g_new0(bool, results->frames->len + 1);
    for (guint i = 0; i < results->findings->len; i++)
        mark_finding(is_wanted, results, results_finding(results, i));
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    for (guint i = 0; i < results->frames->len; i++) {
        struct result_frame *frame = &g_array_index(results->frames, struct result_frame, i);
        if (frame->file && frame->line &&
            (is_wanted[i] || results_frame_is_maintained(results, frame)))
            g_ptr_array_add(frames, frame);
    }
    g_free(is_wanted);
    g_ptr_array_sort(frames, by_place);

    struct reader reader = {0};
    for (guint i = 0; i < frames->len; i++) {
        struct result_frame *frame = frames->pdata[i];
        g_autofree char *line = read_line(&reader, frame);
        frame->source = results_intern(results, line);
    }
    g_free(reader.text);
}
