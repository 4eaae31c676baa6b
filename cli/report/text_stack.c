/* Prints lines and stacks for people. */
#include "text_stack.h"

#include "cli/results/safe_text.h"
#include "source_line.h"
#include "story.h"
#include "wording.h"

#include <inttypes.h>
#include <string.h>

void put(const struct text_report *report, const char *style, const char *format, ...)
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

void end_line(const struct text_report *report)
{
    fputc('\n', report->stream);
}

void put_line(const struct text_report *report, const char *style, int indent, const char *text)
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
    g_autofree char *source = source_line_next(quoter, report->results, frame);
    if (source) {
        put(report, FAINT, "        %5u | ", frame->line);
        put_line(report, SOURCE, 0, source);
    }
}

/* How many frames of each sort a stack has shown. */
struct shown {
    unsigned managed, own, own_managed;
};

/* Past its limit, a stack still shows where the user's code comes in, and the script's. */
static bool is_worth_showing(const struct result_frame *frame, struct shown shown)
{
    const unsigned enough = 3;
    if (frame->kind != RESULT_FRAME_MANAGED)
        return shown.own < enough && results_frame_is_own(frame) &&
               g_strcmp0(frame->function, "_start") != 0;
    return !shown.managed || (shown.own_managed < enough && results_frame_is_own(frame));
}

static void note_shown(struct shown *shown, const struct result_frame *frame)
{
    bool is_managed = frame->kind == RESULT_FRAME_MANAGED, is_own = results_frame_is_own(frame);
    shown->managed += is_managed;
    shown->own += is_own;
    shown->own_managed += is_managed && is_own;
}

static void put_gap(const struct text_report *report, uint32_t count, const char *remark)
{
    g_autofree char *frames = wording_count(count, "more frame");
    if (count > 0) {
        put(report, FAINT, "    ... %s%s", frames, remark);
        end_line(report);
    }
}

void put_stack(const struct text_report *report, struct result_stack stack, uint32_t limit,
               uint32_t known)
{
    /* Frames inside the C library do not use up the room. */
    limit = report->is_verbose ? UINT32_MAX : limit + results_own_frame(report->results, stack);
    struct source_quoter quoter = {0};
    struct shown shown = {0};
    uint32_t next = 0, end = stack.depth - known;
    for (uint32_t i = 0, lines = 0; i < end; i++) {
        const struct result_frame *frame = results_frame(report->results, stack.frames[i]);
        bool is_last = i + 1 == stack.depth;
        if (lines >= limit && !(is_worth_showing(frame, shown) || (is_last && i == next)))
            continue;
        put_gap(report, i - next, "");
        uint32_t folded = report->is_verbose ? 0 : count_foldable(report->results, stack, i);
        if (folded) {
            put_fold(report, stack, i, folded);
            i += folded - 1;
        } else {
            put_frame(report, i, frame);
            put_source(report, &quoter, frame);
            note_shown(&shown, frame);
        }
        next = i + 1;
        lines++;
    }
    put_gap(report, stack.depth - next, next < end ? "" : ", as above");
}

void put_walk_end(const struct text_report *report, const char *end)
{
    if (end && strcmp(end, "complete") != 0) {
        put(report, FAINT, "    (the walk stopped here: %s)", end);
        end_line(report);
    }
}

void put_site_stack(const struct text_report *report, const struct result_site *site,
                    uint32_t limit)
{
    put_stack(report, site->stack, limit, 0);
    if (site->stack.depth <= limit || report->is_verbose)
        put_walk_end(report, site->end);
}
