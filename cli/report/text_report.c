/* Prints stacks, top sites and findings for people. */
#include "text_report.h"

#include "cli/results/safe_text.h"
#include "source_line.h"
#include "top_list.h"
#include "wording.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* What fits a screen. The results file and the HTML page hold the rest. */
enum {
    FINDING_FRAMES = 40,
    FURTHER_SITE_FRAMES = 6, /* for the second and later allocations of an oom finding */
};

#define PLAIN NULL
#define BOLD "1"
#define FAINT "2"
#define ALARM "1;31"
#define MANAGED "1;35"
#define LOCATION "36"
#define SOURCE "33"

struct text_report text_report_on(FILE *stream, const struct results *results)
{
    const char *no_colour = getenv("NO_COLOR");
    bool colour = isatty(fileno(stream)) && !(no_colour && *no_colour) &&
                  g_strcmp0(getenv("TERM"), "dumb") != 0;
    return (struct text_report){stream, results, colour};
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

static const char *relative_to_here(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    size_t length = strlen(here);
    return strncmp(path, here, length) == 0 && path[length] == '/' ? path + length + 1 : path;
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
        put(report, LOCATION, "%s", relative_to_here(frame->file));
        if (frame->line)
            put(report, LOCATION, ":%u", frame->line);
    }
    if (frame->inlined)
        put(report, FAINT, " [inlined]");
    else if (frame->function && frame->module)
        put(report, FAINT, " (%s+0x%" PRIx64 ")", basename(frame->module), frame->offset);
    if (frame->kind != RESULT_FRAME_NATIVE)
        put(report, FAINT, " [%s]", result_frame_kind_names[frame->kind]);
    if (frame->guessed)
        put(report, FAINT, " [guessed]");
    end_line(report);
}

/* How many nameless frames of one module, from `start` on, lead up to a managed frame. Those are an
 * interpreter's insides, whereas in a stripped program the offsets are all that there is. */
static uint32_t count_interpreter_frames(const struct results *results, struct result_stack stack,
                                         uint32_t start)
{
    const char *module = results_frame(results, stack.frames[start])->module;
    for (uint32_t i = start; module && start > 0 && i < stack.depth; i++) {
        const struct result_frame *frame = results_frame(results, stack.frames[i]);
        if (frame->kind == RESULT_FRAME_MANAGED)
            return i - start;
        if (frame->function || frame->module != module)
            break;
    }
    return 0;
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

static void put_stack(const struct text_report *report, struct result_stack stack, uint32_t limit)
{
    /* Frames inside the C library do not use up the room. */
    limit += results_own_frame(report->results, stack);
    struct source_quoter quoter = {0};
    uint32_t i = 0;
    for (uint32_t lines = 0; i < stack.depth && (lines < limit || i + 1 == stack.depth); lines++) {
        const struct result_frame *frame = results_frame(report->results, stack.frames[i]);
        uint32_t folded = count_interpreter_frames(report->results, stack, i);
        if (folded > 1) {
            put(report, FAINT, "    #%-2u (%u frames in %s)", i, folded, basename(frame->module));
            end_line(report);
            i += folded;
        } else {
            put_frame(report, i++, frame);
            put_source(report, &quoter, frame);
        }
    }
    if (i < stack.depth) {
        put(report, FAINT, "    ... %u more frames", stack.depth - i);
        end_line(report);
    }
}

static void put_site_stack(const struct text_report *report, const struct result_site *site,
                           uint32_t limit)
{
    put_stack(report, site->stack, limit);
    if (site->end && strcmp(site->end, "complete") != 0 && site->stack.depth <= limit) {
        put(report, FAINT, "    (the walk stopped here: %s)", site->end);
        end_line(report);
    }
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

static void put_failure(const struct text_report *report, const struct result_finding *finding)
{
    if (finding->stack.depth > 0) {
        put_heading(report, wording_failure(finding));
        put_stack(report, finding->stack, FINDING_FRAMES);
    }
    put_quotation(report, WORDING_DUMP, finding->dump);
    put_quotation(report, WORDING_OUTPUT, finding->output);
}

static void put_alternatives(const struct text_report *report, const struct result_finding *finding,
                             uint32_t first)
{
    g_autofree char *heading = wording_alternatives(finding);
    if (!heading)
        return;
    end_line(report);
    put_line(report, BOLD, 2, heading);
    for (uint32_t i = first; i < finding->injection_count; i++) {
        put_injection(report, &finding->injections[i], FURTHER_SITE_FRAMES);
        if (finding->injections[i].replay)
            put_line(report, FAINT, 4, finding->injections[i].replay);
    }
}

void text_report_finding(const struct text_report *report, size_t index)
{
    const struct result_finding *finding = results_finding(report->results, index);
    g_autofree char *title = wording_finding(report->results, finding);
    end_line(report);
    put(report, ALARM, "Finding %zu: %s", index + 1, title);
    end_line(report);

    uint32_t needed = finding_is_oom(finding) ? 1 : finding->injection_count;
    for (uint32_t i = 0; i < needed; i++)
        put_injection(report, &finding->injections[i], FINDING_FRAMES);
    if (!finding_is_oom(finding)) {
        end_line(report);
        put_line(report, PLAIN, 2, WORDING_LOST_OBJECT);
    }
    put_failure(report, finding);
    if (finding->replay) {
        put_heading(report, "Replay");
        put_line(report, BOLD, 4, finding->replay);
    }
    put_alternatives(report, finding, needed);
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
    put_line(report, BOLD, 0, run);
    put_line(report, PLAIN, 0, totals);
    if (outcomes) {
        put(report, PLAIN, "Stressed sites: %s", outcomes);
        end_line(report);
    }
    for (guint i = 0; i < report->results->unseen->len; i++)
        put_line(report, PLAIN, 0, report->results->unseen->pdata[i]);
    text_report_top_sites(report, top_count);
    text_report_findings(report);
}
