/* Writes the findings as plain HTML, which shows even where a CI server forbids scripts. */
#include "html_parts.h"

#include "cli/results/safe_text.h"
#include "markup.h"
#include "source_line.h"
#include "story.h"
#include "wording.h"

#include <inttypes.h>
#include <string.h>

enum {
    OPEN_FINDINGS = 3, /* later ones start folded, so that the flame graph stays in reach */
    OPEN_FRAMES = 8,
};

static void write_element(FILE *stream, const char *tag, const char *class, const char *bytes)
{
    g_autofree char *text = safe_text(bytes, TEXT_LINES);
    markup_printf(stream, "<%s class=\"%s\">%s</%s>", tag, class, text, tag);
}

static void write_location(FILE *stream, const char *path, const char *suffix)
{
    g_autofree char *text = safe_text(path, TEXT_LINE);
    markup_printf(stream, " <span class=\"place\" title=\"%s\">%s%s</span>", text, basename(text),
                  suffix);
}

static void write_frame(FILE *stream, const struct result_frame *frame, const char *source)
{
    g_autofree char *name = wording_frame(frame);
    g_autofree char *line = g_strdup_printf(":%u", frame->line);
    g_autofree char *offset = g_strdup_printf("+0x%" PRIx64, frame->offset);
    markup_printf(stream, "<li class=\"%s\">", result_frame_kind_names[frame->kind]);
    write_element(stream, "span", frame->function ? "function" : "muted", name);
    if (frame->file)
        write_location(stream, frame->file, frame->line ? line : "");
    else if (frame->module && frame->function)
        write_location(stream, frame->module, offset);
    if (frame->kind != RESULT_FRAME_NATIVE)
        write_element(stream, "span", "tag", result_frame_kind_names[frame->kind]);
    if (frame->inlined)
        write_element(stream, "span", "tag", "inlined");
    if (frame->tail_call)
        write_element(stream, "span", "tag", "tail call");
    if (frame->guessed)
        write_element(stream, "span", "tag", "guessed");
    if (source)
        write_element(stream, "code", "source", source);
    fputs("</li>\n", stream);
}

static void write_stack(FILE *stream, const struct results *results, struct result_stack stack)
{
    uint32_t open = OPEN_FRAMES + results_own_frame(results, stack);
    bool folded = stack.depth > open + 1;
    struct source_quoter quoter = {0};
    fputs("<ol class=\"stack\" start=\"0\">\n", stream);
    for (uint32_t i = 0; i < stack.depth; i++) {
        if (folded && i == open)
            fprintf(stream,
                    "</ol><details class=\"more\"><summary>%u more frames</summary>"
                    "<ol class=\"stack\" start=\"%u\">\n",
                    stack.depth - open, open);
        const struct result_frame *frame = results_frame(results, stack.frames[i]);
        g_autofree char *source = source_line_next(&quoter, frame);
        write_frame(stream, frame, source);
    }
    fputs(folded ? "</ol></details>\n" : "</ol>\n", stream);
}

static void write_replay(FILE *stream, const char *replay)
{
    fputs("<div class=\"replay\">", stream);
    write_element(stream, "code", "command", replay);
    fputs("<button type=\"button\" class=\"copy\">Copy</button></div>\n", stream);
}

static void write_chapters(FILE *stream, const struct results *results, const GArray *story,
                           bool are_effects)
{
    for (guint i = 0; i < story->len; i++) {
        const struct chapter *chapter = &g_array_index(story, struct chapter, i);
        if (chapter->is_effect != are_effects)
            continue;
        markup_printf(stream, "<h3>%s</h3>\n", chapter->heading);
        write_stack(stream, results, chapter->stack);
    }
}

static void write_alternatives(FILE *stream, const struct results *results,
                               const struct result_finding *finding)
{
    g_autofree char *alternatives = wording_alternatives(finding);
    if (!alternatives)
        return;
    markup_printf(stream, "<details class=\"more\"><summary>%s</summary>\n", alternatives);
    for (uint32_t i = 1; i < finding->injection_count; i++) {
        const struct result_injection *injection = &finding->injections[i];
        const struct result_site *site = results_find_site(results, injection->site);
        g_autofree char *heading = wording_injection(injection);
        markup_printf(stream, "<h3>%s</h3>\n", heading);
        if (site)
            write_stack(stream, results, site->stack);
        if (injection->replay && injection->replay != finding->replay)
            write_replay(stream, injection->replay);
    }
    fputs("</details>\n", stream);
}

static void write_quotation(FILE *stream, const char *heading, const char *text)
{
    if (!text || !*text)
        return;
    markup_printf(stream, "<h3>%s</h3>\n", heading);
    g_autofree char *quotation = wording_quotation(text);
    write_element(stream, "pre", "output", quotation);
}

static void write_finding(FILE *stream, const struct results *results, guint index)
{
    const struct result_finding *finding = results_finding(results, index);
    g_autofree char *title = wording_headline(results, finding);
    g_autoptr(GArray) story = story_of(results, finding);
    markup_printf(stream,
                  "<details class=\"finding card\"%s><summary><span class=\"number\">%u</span>%s"
                  "</summary>\n<div class=\"sides\"><div>\n",
                  index < OPEN_FINDINGS ? " open" : "", index + 1, title);
    write_chapters(stream, results, story, false);
    write_alternatives(stream, results, finding);
    fputs("</div><div>\n", stream);
    write_chapters(stream, results, story, true);
    write_quotation(stream, WORDING_DUMP, finding->dump);
    write_quotation(stream, finding->report ? WORDING_REPORT : WORDING_OUTPUT,
                    finding->report ?: finding->output);
    fputs("</div></div>\n", stream);
    if (story_lacks_object(finding))
        write_element(stream, "p", "muted", STORY_WITHOUT_OBJECT);
    if (story_advice(finding))
        write_element(stream, "p", "advice", story_advice(finding));
    if (finding->replay)
        write_replay(stream, finding->replay);
    if (finding->source_replay)
        write_replay(stream, finding->source_replay);
    fputs("</details>\n", stream);
}

void html_write_findings(const struct results *results, FILE *stream)
{
    if (results->findings->len == 0)
        return;
    fputs("<section id=\"findings\">\n<h2>Findings</h2>\n", stream);
    for (guint i = 0; i < results->findings->len; i++)
        write_finding(stream, results, i);
    fputs("</section>\n", stream);
}
