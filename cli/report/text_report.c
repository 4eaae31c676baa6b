/* Prints stacks, top sites and findings for people. */
#include "text_report.h"

#include "cli/results/safe_text.h"
#include "source_line.h"
#include "story.h"
#include "top_list.h"
#include "wording.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* What fits a screen. The results file and the HTML page hold the rest. */
enum {
    FINDING_FRAMES = 40,
    FURTHER_SITE_FRAMES = 6, /* for the second and later allocations of an oom finding */
    PARAGRAPH_COLUMNS = 96,
};

#define PLAIN NULL
#define BOLD "1"
#define FAINT "2"
#define ALARM "1;31"
#define MANAGED "1;35"
#define LOCATION "36"
#define SOURCE "33"

struct text_report text_report_on(FILE *stream, const struct results *results, bool is_verbose)
{
    const char *no_colour = getenv("NO_COLOR");
    bool colour = isatty(fileno(stream)) && !(no_colour && *no_colour) &&
                  g_strcmp0(getenv("TERM"), "dumb") != 0;
    return (struct text_report){stream, results, colour, is_verbose};
}

/* All that may hold users' text is printed here. */
G_GNUC_PRINTF(3, 4)
static void put(const struct text_report *report, const char *style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *bytes = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = safe_text(bytes, TEXT_LINE);
    if (style && report->colour)
        fprintf(report->stream, "\033[%sm%s\033[0m", style, text);
    else
        fputs(text, report->stream);
}

static void end_line(const struct text_report *report)
{
    fputc('\n', report->stream);
}

static void put_line(const struct text_report *report, const char *style, int indent,
                     const char *text)
{
    put(report, style, "%*s%s", indent, "", text);
    end_line(report);
}

static void put_frame(const struct text_report *report, uint32_t number,
                      const struct result_frame *frame)
{
    g_autofree char *name = wording_frame(frame);
    put(report, FAINT, "    #%-2u ", number);
    put(report,
        frame->kind != RESULT_FRAME_NATIVE ? MANAGED
        : frame->function                  ? BOLD
                                           : PLAIN,
        "%s", name);
    if (frame->file) {
        put(report, PLAIN, " at ");
        put(report, LOCATION, "%s", story_relative_path(frame->file));
        if (frame->line)
            put(report, LOCATION, ":%u", frame->line);
    }
    if (frame->inlined)
        put(report, FAINT, " [inlined]");
    else if (frame->function && frame->module)
        put(report, FAINT, " (%s+0x%" PRIx64 ")", basename(frame->module), frame->offset);
    if (frame->kind != RESULT_FRAME_NATIVE)
        put(report, FAINT, " [%s]", result_frame_kind_names[frame->kind]);
    if (frame->tail_call)
        put(report, FAINT, " [tail call]");
    if (frame->guessed)
        put(report, FAINT, " [guessed]");
    end_line(report);
}

/* How many frames from `start` on are a runtime's own, if any of them has no name; else 0. Where
 * the stack ends in them, they tell how far the walk came. */
static uint32_t count_foldable(const struct results *results, struct result_stack stack,
                               uint32_t start)
{
    const char *module = results_frame(results, stack.frames[start])->module;
    bool has_nameless = false;
    uint32_t end = start;
    for (; end < stack.depth; end++) {
        const struct result_frame *frame = results_frame(results, stack.frames[end]);
        if (frame->file || frame->module != module || !results_frame_is_runtimes(frame))
            break;
        has_nameless |= !frame->function;
    }
    return has_nameless && end < stack.depth ? end - start : 0;
}

/* The names that there are stay in the line: one is the function that the user has called. */
static void put_fold(const struct text_report *report, struct result_stack stack, uint32_t start,
                     uint32_t count)
{
    g_autofree char *frames = wording_count(count, "frame");
    const char *last = NULL;
    put(report, FAINT, "    #%-2u (%s in %s", start, frames,
        basename(results_frame(report->results, stack.frames[start])->module));
    for (uint32_t i = start; i < start + count; i++) {
        const char *function = results_frame(report->results, stack.frames[i])->function;
        if (function && function != last) {
            put(report, FAINT, "%s%s", last ? ", " : ": ", function);
            last = function;
        }
    }
    put_line(report, FAINT, 0, ")");
}

static void put_source(const struct text_report *report, struct source_quoter *quoter,
                       const struct result_frame *frame)
{
    g_autofree char *source = source_line_next(quoter, frame);
    if (source) {
        put(report, FAINT, "        %5u | ", frame->line);
        put_line(report, SOURCE, 0, source);
    }
}

/* The outermost `known` frames have just been shown in another stack. */
static void put_stack(const struct text_report *report, struct result_stack stack, uint32_t limit,
                      uint32_t known)
{
    /* Frames inside the C library do not use up the room. */
    limit = report->is_verbose ? UINT32_MAX : limit + results_own_frame(report->results, stack);
    struct source_quoter quoter = {0};
    uint32_t i = 0, end = stack.depth - known;
    for (uint32_t lines = 0; i < end && (lines < limit || i + 1 == stack.depth); lines++) {
        const struct result_frame *frame = results_frame(report->results, stack.frames[i]);
        uint32_t folded = report->is_verbose ? 0 : count_foldable(report->results, stack, i);
        if (folded) {
            put_fold(report, stack, i, folded);
            i += folded;
        } else {
            put_frame(report, i++, frame);
            put_source(report, &quoter, frame);
        }
    }
    if (i < stack.depth) {
        put(report, FAINT, "    ... %u more frames%s", stack.depth - i,
            i < end ? "" : ", as above");
        end_line(report);
    }
}

static void put_walk_end(const struct text_report *report, const char *end)
{
    if (end && strcmp(end, "complete") != 0) {
        put(report, FAINT, "    (the walk stopped here: %s)", end);
        end_line(report);
    }
}

static void put_site_stack(const struct text_report *report, const struct result_site *site,
                           uint32_t limit)
{
    put_stack(report, site->stack, limit, 0);
    if (site->stack.depth <= limit || report->is_verbose)
        put_walk_end(report, site->end);
}

static gint compare_hits(gconstpointer left, gconstpointer right, G_GNUC_UNUSED gpointer context)
{
    const struct result_site *a = left, *b = right;
    if (a->hits != b->hits)
        return a->hits > b->hits ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static void put_top_site(gpointer data, gpointer report)
{
    const struct result_site *site = data;
    g_autofree char *hits = wording_count(site->hits, "allocation");
    g_autofree char *bytes = wording_count(site->bytes, "byte");
    end_line(report);
    put(report, BOLD, "  %s, %s", hits, bytes);
    put(report, FAINT, " (site %016" PRIx64 "%s)", site->id, site->injections ? ", stressed" : "");
    end_line(report);
    put_site_stack(report, site, TOP_SITE_FRAMES);
}

void text_report_top_sites(const struct text_report *report, size_t count)
{
    const struct results *results = report->results;
    count = MIN(count, results->sites->len);
    if (count == 0)
        return;
    g_autoptr(GSequence) top = g_sequence_new(NULL);
    struct top_list list = {.items = top, .room = count, .compare = compare_hits};
    for (guint i = 0; i < results->sites->len; i++)
        top_list_offer(&list, results_site(results, i));
    end_line(report);
    put_line(report, BOLD, 0, "Top sites");
    g_sequence_foreach(top, put_top_site, (gpointer)report);
}

static void put_heading(const struct text_report *report, const char *text)
{
    end_line(report);
    put(report, PLAIN, "  %s:", text);
    end_line(report);
}

static void put_injection(const struct text_report *report,
                          const struct result_injection *injection, uint32_t limit)
{
    g_autofree char *heading = wording_injection(injection);
    put_heading(report, heading);
    const struct result_site *site = results_find_site(report->results, injection->site);
    if (site)
        put_site_stack(report, site, limit);
}

static void put_quotation(const struct text_report *report, const char *heading, const char *text)
{
    if (!text || !*text)
        return;
    put_heading(report, heading);
    g_autofree char *quotation = wording_quotation(text);
    g_auto(GStrv) lines = g_strsplit(quotation, "\n", -1);
    for (char **line = lines; *line; line++) {
        put(report, FAINT, "    | ");
        put_line(report, PLAIN, 0, g_strdelimit(g_strchomp(*line), "\t", ' '));
    }
}

/* How many outer frames of `stack` need no repeating after `earlier`. The innermost line of a
 * script is shown again, to say where the stack stands. */
static uint32_t count_known(const struct text_report *report, struct result_stack stack,
                            struct result_stack earlier)
{
    const uint32_t least_worth_a_line = 4;
    uint32_t shared = 0, known = 0;
    bool has_script = false;
    while (shared < MIN(stack.depth, earlier.depth) &&
           stack.frames[stack.depth - 1 - shared] == earlier.frames[earlier.depth - 1 - shared]) {
        const struct result_frame *frame =
            results_frame(report->results, stack.frames[stack.depth - 1 - shared]);
        has_script |= frame->kind == RESULT_FRAME_MANAGED;
        if (frame->kind == RESULT_FRAME_MANAGED || !has_script)
            known = shared;
        shared++;
    }
    return report->is_verbose || known < least_worth_a_line ? 0 : known;
}

static void put_paragraph(const struct text_report *report, const char *text)
{
    end_line(report);
    while (*text) {
        size_t length = strlen(text);
        const char *blank =
            length > PARAGRAPH_COLUMNS ? memrchr(text, ' ', PARAGRAPH_COLUMNS) : NULL;
        g_autofree char *line = g_strndup(text, blank ? (size_t)(blank - text) : length);
        put_line(report, PLAIN, 2, line);
        text = blank ? blank + 1 : text + length;
    }
}

/* `earlier` is the stack that was shown last. */
static void put_chapters(const struct text_report *report, const GArray *story, bool are_effects,
                         struct result_stack *earlier)
{
    for (guint i = 0; i < story->len; i++) {
        const struct chapter *chapter = &g_array_index(story, struct chapter, i);
        if (chapter->is_effect != are_effects)
            continue;
        uint32_t known = count_known(report, chapter->stack, *earlier);
        put_heading(report, chapter->heading);
        put_stack(report, chapter->stack, FINDING_FRAMES, known);
        if (!known && (chapter->stack.depth <= FINDING_FRAMES || report->is_verbose))
            put_walk_end(report, chapter->end);
        *earlier = chapter->stack;
    }
}

static void put_story(const struct text_report *report, const struct result_finding *finding)
{
    g_autoptr(GArray) story = story_of(report->results, finding);
    struct result_stack earlier = {0};
    put_chapters(report, story, false, &earlier);
    if (story_lacks_object(finding))
        put_paragraph(report, STORY_WITHOUT_OBJECT);
    put_chapters(report, story, true, &earlier);
}

static void put_alternatives(const struct text_report *report, const struct result_finding *finding)
{
    g_autofree char *heading = wording_alternatives(finding);
    if (!heading)
        return;
    end_line(report);
    put_line(report, BOLD, 2, heading);
    for (uint32_t i = 1; i < finding->injection_count; i++) {
        put_injection(report, &finding->injections[i], FURTHER_SITE_FRAMES);
        if (finding->injections[i].replay)
            put_line(report, FAINT, 4, finding->injections[i].replay);
    }
}

void text_report_finding(const struct text_report *report, size_t index)
{
    const struct result_finding *finding = results_finding(report->results, index);
    g_autofree char *title = wording_headline(report->results, finding);
    end_line(report);
    put(report, ALARM, "Finding %zu: %s", index + 1, title);
    end_line(report);

    if (finding->lost) {
        g_autofree char *effect = wording_finding(report->results, finding);
        put(report, FAINT, "  It shows as: %s", effect);
        end_line(report);
    }
    put_story(report, finding);
    put_quotation(report, WORDING_DUMP, finding->dump);
    put_quotation(report, WORDING_OUTPUT, finding->output);
    if (story_advice(finding))
        put_paragraph(report, story_advice(finding));
    if (finding->replay) {
        put_heading(report, "Replay");
        put_line(report, BOLD, 4, finding->replay);
    }
    if (finding->source_replay) {
        put_heading(report, "After a rebuild");
        put_line(report, BOLD, 4, finding->source_replay);
    }
    put_alternatives(report, finding);
}

char *text_report_finding_text(const struct results *results, size_t index)
{
    char *text = NULL;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    if (!memory)
        g_error("out of memory");
    text_report_finding(&(struct text_report){.stream = memory, .results = results}, index);
    fclose(memory);
    return g_strchug(text);
}

void text_report_findings(const struct text_report *report)
{
    for (guint i = 0; i < report->results->findings->len; i++)
        text_report_finding(report, i);
}

void text_report_all(const struct text_report *report, size_t top_count)
{
    g_autofree char *run = wording_run(report->results);
    g_autofree char *totals = wording_totals(report->results);
    g_autofree char *outcomes = wording_outcomes(report->results);
    g_autofree char *verdict = wording_verdict(report->results);
    if (report->results->verdict.reason)
        put_line(report, BOLD, 0, verdict);
    put_line(report, BOLD, 0, run);
    if (!report->results->verdict.reason && strcmp(report->results->mode, "sites") != 0)
        put_line(report, PLAIN, 0, verdict);
    put_line(report, PLAIN, 0, totals);
    if (outcomes) {
        put(report, PLAIN, "Stressed sites: %s", outcomes);
        end_line(report);
    }
    g_autoptr(GPtrArray) notes = wording_notes(report->results);
    for (guint i = 0; i < notes->len; i++)
        put_line(report, PLAIN, 0, notes->pdata[i]);
    text_report_top_sites(report, top_count);
    text_report_findings(report);
}
