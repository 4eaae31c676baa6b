/* Chooses the frames of a stack that are shown, and folds each run of the others into a line. */
#include "stack.h"

#include "cli/report/markup.h"
#include "cli/report/wording.h"
#include "cli/results/safe_text.h"

#include <inttypes.h>
#include <string.h>

enum {
    LEADING_FRAMES = 5, /* until so many are shown, those of installed packages are too */
    QUOTED_LINES = 3,   /* the first is often a mere wrapper of malloc */
};

struct listing {
    FILE *stream;
    const struct results *results;
    struct result_stack stack;
    GHashTable *known; /* the indexes of the frames met so far, which recursion repeats */
    unsigned shown, quoted;
    const struct result_frame *last_quoted;
};

static const struct result_frame *frame_at(const struct listing *listing, uint32_t position)
{
    return results_frame(listing->results, listing->stack.frames[position]);
}

static void write_place(FILE *stream, const char *preposition, const char *path, const char *suffix)
{
    g_autofree char *text = safe_text(path, TEXT_LINE);
    markup_printf(stream, " <span class=\"place\" title=\"%s\">%s %s%s</span>", text, preposition,
                  basename(text), suffix);
}

void html_write_frame(FILE *stream, const struct result_frame *frame)
{
    const char *kind = result_frame_kind_names[frame->kind];
    const char *marks[] = {frame->kind != RESULT_FRAME_NATIVE ? kind : NULL,
                           frame->inlined ? "inlined" : NULL, frame->tail_call ? "tail call" : NULL,
                           frame->guessed ? "guessed" : NULL};
    g_autofree char *name = wording_frame(frame);
    g_autofree char *line = g_strdup_printf(":%u", frame->line);
    g_autofree char *offset = g_strdup_printf("+0x%" PRIx64, frame->offset);
    markup_printf(stream, "<b class=\"%s\">%s</b>", frame->function ? kind : "nameless", name);
    if (frame->file)
        write_place(stream, "at", frame->file, frame->line ? line : "");
    else if (frame->module && frame->function)
        write_place(stream, "in", frame->module, offset);
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (marks[i])
            fprintf(stream, " <small>[%s]</small>", marks[i]);
}

/* Only a line that was saved with the results: the file may have changed since. */
static void write_source(struct listing *listing, const struct result_frame *frame)
{
    const struct result_frame *last = listing->last_quoted;
    if (!frame->source || listing->quoted == QUOTED_LINES ||
        (last && last->file == frame->file && last->line == frame->line))
        return;
    g_autofree char *source = safe_text(frame->source, TEXT_LINE);
    markup_printf(listing->stream, "\n<div class=\"source\"><code>%s</code></div>", source);
    listing->quoted++;
    listing->last_quoted = frame;
}

static void write_item(struct listing *listing, uint32_t position, bool is_shown)
{
    fprintf(listing->stream, "<li value=\"%u\">", position);
    html_write_frame(listing->stream, frame_at(listing, position));
    if (is_shown)
        write_source(listing, frame_at(listing, position));
    fputs("</li>\n", listing->stream);
}

/* Where a shown frame follows, the outermost name is the function that it has called. */
static char *describe_fold(const struct listing *listing, uint32_t start, uint32_t end)
{
    g_autofree char *count = wording_count(end - start, "frame");
    g_autoptr(GString) text = g_string_new(count);
    const char *module = frame_at(listing, start)->module;
    for (uint32_t i = start; i < end; i++)
        module = frame_at(listing, i)->module == module ? module : NULL;
    if (module)
        g_string_append_printf(text, " in %s", basename(module));

    const char *called = frame_at(listing, end - 1)->function;
    for (uint32_t i = end - 1; !called && i > start; i--)
        called = frame_at(listing, i - 1)->function;
    if (called && end < listing->stack.depth)
        g_string_append_printf(text, ": %s", called);
    return safe_text(text->str, TEXT_LINE);
}

static void write_fold(struct listing *listing, uint32_t start, uint32_t end)
{
    bool is_worth_folding = end - start > 1;
    if (is_worth_folding) {
        g_autofree char *summary = describe_fold(listing, start, end);
        markup_printf(listing->stream, "<li value=\"%u\"><details><summary>%s</summary><ol>\n",
                      start, summary);
    }
    for (uint32_t i = start; i < end; i++)
        write_item(listing, i, false);
    if (is_worth_folding)
        fputs("</ol></details></li>\n", listing->stream);
}

static bool is_shown(struct listing *listing, uint32_t position)
{
    const struct result_frame *frame = frame_at(listing, position);
    if (!g_hash_table_add(listing->known, GUINT_TO_POINTER(listing->stack.frames[position])))
        return false;
    if ((frame->line || frame->function) && results_frame_is_maintained(listing->results, frame))
        return true;
    return listing->shown < LEADING_FRAMES &&
           ((results_frame_is_users(frame) && !results_frame_is_boilerplate(frame)) ||
            frame == results_telling_frame(listing->results, listing->stack));
}

void html_write_stack(FILE *stream, const struct results *results, struct result_stack stack,
                      const char *end)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    struct listing listing = {.stream = stream, .results = results, .stack = stack, .known = known};
    uint32_t written = 0;
    fputs("<ol class=\"stack\">\n", stream);
    for (uint32_t i = 0; i < stack.depth; i++) {
        if (!is_shown(&listing, i))
            continue;
        write_fold(&listing, written, i);
        write_item(&listing, i, true);
        listing.shown++;
        written = i + 1;
    }
    write_fold(&listing, written, stack.depth);
    fputs("</ol>\n", stream);
    if (end && strcmp(end, "complete") != 0) {
        g_autofree char *cause = safe_text(end, TEXT_LINE);
        markup_printf(stream, "<p class=\"muted\">The walk stopped here: %s</p>\n", cause);
    }
}
