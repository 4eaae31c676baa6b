/* Prints top sites and findings for people. */
#include "text_report.h"

#include "story.h"
#include "text_stack.h"
#include "top_list.h"
#include "wording.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* What fits a screen. The results file and the HTML page hold the rest. */
enum {
    FINDING_FRAMES = 40,
    FURTHER_SITE_FRAMES = 6, /* for the second and later allocations of an oom finding */
    ABORT_FRAMES = 3,
    ABORTS_IN_FULL = 5, /* each uncaught bad_alloc is a place, so the rest get a line each */
    ABORTING_SITES = 3, /* that are named for each place */
    PARAGRAPH_COLUMNS = 96,
};

struct text_report text_report_on(FILE *stream, const struct results *results, bool is_verbose)
{
    const char *no_colour = getenv("NO_COLOR");
    bool colour = isatty(fileno(stream)) && !(no_colour && *no_colour) &&
                  g_strcmp0(getenv("TERM"), "dumb") != 0;
    return (struct text_report){stream, results, colour, is_verbose};
}

static void put_top_site(const struct text_report *report, const struct result_site *site,
                         enum site_weight weight)
{
    g_autofree char *counts = wording_site_counts(report->results, site, weight);
    end_line(report);
    put(report, BOLD, "  %s", counts);
    put(report, FAINT, " (site %016" PRIx64 "%s)", site->id, site->injections ? ", stressed" : "");
    end_line(report);
    put_site_stack(report, site, TOP_SITE_FRAMES);
}

void text_report_top_sites(const struct text_report *report, size_t count, enum site_weight weight)
{
    static const char *const orders[] = {
        [WEIGHT_COUNT] = "",
        [WEIGHT_BYTES] = " by bytes allocated",
        [WEIGHT_LIVE] = " by live bytes",
        [WEIGHT_PEAK] = " by bytes at the peak",
    };
    const struct results *results = report->results;
    g_autoptr(GSequence) top = g_sequence_new(NULL);
    struct top_list list = {
        .items = top, .room = count, .compare = sites_by_weight, .context = &weight};
    for (guint i = 0; i < results->sites->len; i++)
        if (!weight_needs_frees(weight) || site_weight(results_site(results, i), weight) > 0)
            top_list_offer(&list, results_site(results, i));
    if (g_sequence_is_empty(top))
        return;
    end_line(report);
    put(report, BOLD, "%s%s", results->is_growth ? "What grew" : "Top sites", orders[weight]);
    end_line(report);
    for (GSequenceIter *item = g_sequence_get_begin_iter(top); !g_sequence_iter_is_end(item);
         item = g_sequence_iter_next(item))
        put_top_site(report, g_sequence_get(item), weight);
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
    put_quotation(report, finding->report ? WORDING_REPORT : WORDING_OUTPUT,
                  finding->report ?: finding->output);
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

/* The stack of a site's abort, without the frames of the C and C++ libraries and their headers. */
static struct result_stack place_of_abort(const struct results *results,
                                          const struct result_site *site)
{
    struct result_stack stack = site->aborted_at;
    uint32_t inner = results_own_frame(results, stack);
    while (inner + 1 < stack.depth &&
           results_frame_is_boilerplate(results_frame(results, stack.frames[inner])))
        inner++;
    return (struct result_stack){stack.frames + inner, stack.depth - inner};
}

/* An array for each place, of the sites whose failure makes the program abort there. */
static GPtrArray *group_aborts(const struct results *results)
{
    GPtrArray *places = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < results->sites->len; i++) {
        struct result_site *site = results_site(results, i);
        if (site->outcome != SITE_ABORTED || !site->aborted_at.depth)
            continue;
        guint place = 0;
        for (; place < places->len; place++) {
            const struct result_site *first = ((GPtrArray *)places->pdata[place])->pdata[0];
            if (results_same_location(results, place_of_abort(results, first),
                                      place_of_abort(results, site)))
                break;
        }
        if (place == places->len)
            g_ptr_array_add(places, g_ptr_array_new());
        g_ptr_array_add(places->pdata[place], site);
    }
    return places;
}

static gint by_site_count(gconstpointer left, gconstpointer right)
{
    guint a = (*(GPtrArray *const *)left)->len, b = (*(GPtrArray *const *)right)->len;
    return (a < b) - (a > b);
}

static void put_abort_briefly(const struct text_report *report, const GPtrArray *sites)
{
    const struct result_site *site = sites->pdata[0];
    const struct result_frame *frame = results_telling_frame(report->results, site->aborted_at);
    g_autofree char *name = wording_frame(frame), *count = wording_count(sites->len, "allocation");
    put(report, PLAIN, "  %s", name);
    if (frame->file)
        put(report, LOCATION, " at %s:%u", story_relative_path(frame->file), frame->line);
    put(report, FAINT, " (%s; --only %016" PRIx64 ")", count, site->id);
    end_line(report);
}

static void put_abort(const struct text_report *report, const GPtrArray *sites)
{
    const struct results *results = report->results;
    g_autofree char *count = wording_count(sites->len, "allocation");
    end_line(report);
    put(report, BOLD, "  After the failure of %s%s:", sites->len > 1 ? "each of " : "", count);
    end_line(report);
    const struct result_site *first = sites->pdata[0];
    put_stack(report, report->is_verbose ? first->aborted_at : place_of_abort(results, first),
              ABORT_FRAMES, 0);
    for (guint i = 0; i < sites->len && (i < ABORTING_SITES || report->is_verbose); i++) {
        const struct result_site *site = sites->pdata[i];
        const struct result_frame *frame = results_telling_frame(results, site->stack);
        g_autofree char *name = frame ? wording_frame(frame) : g_strdup("(unknown)");
        put(report, FAINT, "    --only %016" PRIx64 " fails the one in %s", site->id, name);
        end_line(report);
    }
}

bool text_report_aborts(const struct text_report *report)
{
    g_autoptr(GPtrArray) places = group_aborts(report->results);
    if (places->len > 0) {
        end_line(report);
        put_line(report, BOLD, 0, "Places that abort (no findings)");
    }
    g_ptr_array_sort(places, by_site_count);
    for (guint i = 0; i < places->len; i++) {
        if (i == ABORTS_IN_FULL && !report->is_verbose)
            end_line(report);
        if (i < ABORTS_IN_FULL || report->is_verbose)
            put_abort(report, places->pdata[i]);
        else
            put_abort_briefly(report, places->pdata[i]);
    }
    return places->len > 0;
}

void text_report_all(const struct text_report *report, const char *lead, size_t top_count,
                     enum site_weight weight)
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
    put_line(report, PLAIN, 0, lead ? lead : totals);
    if (outcomes) {
        put(report, PLAIN, "Stressed sites: %s", outcomes);
        end_line(report);
    }
    g_autoptr(GPtrArray) notes = wording_notes(report->results);
    for (guint i = 0; i < notes->len; i++)
        put_line(report, PLAIN, 0, notes->pdata[i]);
    text_report_top_sites(report, top_count, weight);
    text_report_aborts(report);
    text_report_findings(report);
}
