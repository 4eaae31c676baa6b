/* Finds the native frames in the text of dumps, as snapshot_print.c writes it. */
#include "saved_dump.h"

#include <string.h>

struct listed_module {
    char *path;
    struct file_identity file;
};

struct parser {
    GRegex *frame_line, *id_line;
    GArray *frames;
    guint first_of_dump;
    GArray *modules; /* that this dump has listed */
};

/* The groups of the two expressions. */
enum {
    FRAME_NUMBER = 1,
    FRAME_ADDRESS,
    FRAME_MIDDLE,
    FRAME_MARKS,
    FRAME_BUILD_ID,
};
enum {
    ID_DIGITS = 1,
    ID_PATH,
};

enum {
    /* No frame's line is longer, and a search of a longer one could take long. */
    LONGEST_LINE = 1 << 16
};

static void clear_frame(void *frame)
{
    g_free(((struct saved_frame *)frame)->path);
}

static void clear_module(void *module)
{
    g_free(((struct listed_module *)module)->path);
}

static struct file_identity identity_of(const GMatchInfo *match, int group)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    struct file_identity file = {0};
    for (const char *at = digits; at && *at && file.build_id_size < BUILD_ID_MAX; at += 2)
        file.build_id[file.build_id_size++] =
            (uint8_t)(g_ascii_xdigit_value(at[0]) * 16 + g_ascii_xdigit_value(at[1]));
    return file;
}

/* For now, `path` is all from the path to the marks. */
static void add_frame(struct parser *parser, const GMatchInfo *match, const char *line,
                      const char *end)
{
    g_autofree char *number = g_match_info_fetch(match, FRAME_NUMBER);
    g_autofree char *address = g_match_info_fetch(match, FRAME_ADDRESS);
    g_autofree char *marks = g_match_info_fetch(match, FRAME_MARKS);
    int start, stop;
    g_match_info_fetch_pos(match, FRAME_MIDDLE, &start, &stop);
    struct saved_frame frame = {
        .line = line,
        .end = end,
        .head_size = (size_t)start,
        .marks = line + stop,
        .path = g_match_info_fetch(match, FRAME_MIDDLE),
        .file = identity_of(match, FRAME_BUILD_ID),
        .address = g_ascii_strtoull(address, NULL, 16),
        .is_exact = g_ascii_strtoull(number, NULL, 10) == 0 || strstr(marks, "[exact]"),
    };
    g_array_append_val(parser->frames, frame);
}

/* The longest listed path that starts the text. Null too if it was listed with two build ids. */
static const struct listed_module *find_module(const GArray *modules, const char *text)
{
    const struct listed_module *found = NULL;
    bool is_ambiguous = false;
    for (guint i = 0; i < modules->len; i++) {
        const struct listed_module *module = &g_array_index(modules, struct listed_module, i);
        size_t length = strlen(module->path), best = found ? strlen(found->path) : 0;
        if (length < best || !g_str_has_prefix(text, module->path) ||
            (text[length] && text[length] != ' '))
            continue;
        is_ambiguous = found && length == best &&
                       (is_ambiguous ||
                        memcmp(found->file.build_id, module->file.build_id, BUILD_ID_MAX) != 0);
        found = module;
    }
    return is_ambiguous ? NULL : found;
}

/* A function follows in brackets. A folder's name may have some too, but no offset in them. */
static size_t guess_path_size(const char *text)
{
    const char *bracket = strstr(text, " (");
    while (bracket && strchr(bracket, '/') && !g_str_has_suffix(text, "[inlined]") &&
           !g_regex_match_simple("^ \\([^/]*(operator/.*)?\\+[0-9]+\\)", bracket, G_REGEX_RAW, 0))
        bracket = strstr(bracket + 1, " (");
    return bracket ? (size_t)(bracket - text) : strlen(text);
}

static void finish_dump(struct parser *parser)
{
    for (; parser->first_of_dump < parser->frames->len; parser->first_of_dump++) {
        struct saved_frame *frame =
            &g_array_index(parser->frames, struct saved_frame, parser->first_of_dump);
        const struct listed_module *module =
            frame->file.build_id_size ? NULL : find_module(parser->modules, frame->path);
        size_t size = module ? strlen(module->path) : guess_path_size(frame->path);
        frame->has_source = frame->path[size] && !g_str_has_suffix(frame->path, ")");
        frame->head_size += size;
        frame->path[size] = '\0';
        if (module)
            frame->file = module->file;
    }
    g_array_set_size(parser->modules, 0);
}

static void parse_line(struct parser *parser, const char *line, const char *end)
{
    size_t size = (size_t)(end - line);
    if (size > LONGEST_LINE || memchr(line, '\0', size))
        return;
    g_autoptr(GMatchInfo) frame = NULL, id = NULL;
    if (memmem(line, size, "----- pid ", strlen("----- pid ")) ||
        memmem(line, size, "----- end ", strlen("----- end "))) {
        finish_dump(parser);
    } else if (g_regex_match_full(parser->frame_line, line, (gssize)size, 0, 0, &frame, NULL)) {
        add_frame(parser, frame, line, end);
    } else if (g_regex_match_full(parser->id_line, line, (gssize)size, 0, 0, &id, NULL)) {
        struct listed_module module = {g_match_info_fetch(id, ID_PATH), identity_of(id, ID_DIGITS)};
        g_array_append_val(parser->modules, module);
    }
}

GArray *saved_dump_parse(const char *text, size_t size)
{
    g_autoptr(GRegex) frame_line = g_regex_new(
        "#([0-9]+) pc ([0-9a-f]{1,16}) +(\\S.*?)"
        "((?: \\[guessed\\]| \\[exact\\]| \\(BuildId: ((?:[0-9a-f]{2})+)\\))*)[ \\t\\r\\n]*$",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) id_line =
        g_regex_new("Build id ((?:[0-9a-f]{2})+) +(\\S.*?)[ \\t\\r\\n]*$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GArray) modules = g_array_new(FALSE, FALSE, sizeof(struct listed_module));
    struct parser parser = {frame_line, id_line,
                            g_array_new(FALSE, FALSE, sizeof(struct saved_frame)), 0, modules};
    g_array_set_clear_func(parser.frames, clear_frame);
    g_array_set_clear_func(modules, clear_module);
    for (const char *line = text, *end; line < text + size; line = end) {
        const char *newline = memchr(line, '\n', (size_t)(text + size - line));
        end = newline ? newline + 1 : text + size;
        parse_line(&parser, line, end);
    }
    finish_dump(&parser);
    return parser.frames;
}
