/* Writes the findings: a list of their titles, then the story of each. */
#include "parts.h"

#include "cli/report/markup.h"
#include "cli/report/story.h"
#include "cli/report/wording.h"
#include "cli/results/safe_text.h"
#include "stack.h"

#include <inttypes.h>
#include <string.h>

/* "crash (SIGSEGV) in parse after a failed allocation in grow, at parser.c:40" */
static char *title_of(const struct results *results, const struct result_finding *finding)
{
    g_autofree char *event = wording_event(results, finding);
    const struct result_frame *frame = story_main_line(results, finding);
    bool is_birthplace = finding->lost && story_line_of(results, finding->lost->stack);
    g_autoptr(GString) title = g_string_new(event);
    if (frame)
        g_string_append_printf(title, ", %s %s:%u", is_birthplace ? "made at" : "at",
                               basename(frame->file), frame->line);
    if (finding->test.name)
        g_string_append_printf(title, ", in %s", finding->test.name);
    return safe_text(title->str, TEXT_LINE);
}

/* Titles that would read the same get the site that they blame. */
static GPtrArray *distinct_titles(const struct results *results)
{
    g_autoptr(GPtrArray) plain = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) is_shared = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < results->findings->len; i++) {
        char *title = title_of(results, results_finding(results, i));
        g_ptr_array_add(plain, title);
        g_hash_table_insert(is_shared, title,
                            GINT_TO_POINTER(g_hash_table_contains(is_shared, title)));
    }
    GPtrArray *titles = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < plain->len; i++) {
        const struct result_finding *finding = results_finding(results, i);
        const char *title = plain->pdata[i];
        g_ptr_array_add(titles, g_hash_table_lookup(is_shared, title) && finding->injection_count
                                    ? g_strdup_printf("%s (site %016" PRIx64 ")", title,
                                                      finding->injections[0].site)
                                    : g_strdup(title));
    }
    return titles;
}

static void write_paragraph(FILE *stream, const char *class, const char *label, const char *bytes)
{
    g_autofree char *text = safe_text(bytes, TEXT_LINE);
    markup_printf(stream, "<p class=\"%s\"><b>%s:</b> %s</p>\n", class, label, text);
}

static void write_test(FILE *stream, struct result_test test)
{
    if (!test.name)
        return;
    g_autoptr(GString) text = g_string_new(test.name);
    if (test.file)
        g_string_append_printf(text, " at %s:%u", story_relative_path(test.file), test.line);
    write_paragraph(stream, "test", "Test", text->str);
}

static void write_replay(FILE *stream, const char *label, const char *command)
{
    if (!command)
        return;
    g_autofree char *text = safe_text(command, TEXT_LINES);
    markup_printf(stream,
                  "<p class=\"replay\"><b>%s:</b> <code>%s</code> "
                  "<button type=\"button\" class=\"copy\" hidden>Copy</button></p>\n",
                  label, text);
}

static void write_chapter(FILE *stream, const struct results *results,
                          const struct chapter *chapter)
{
    markup_printf(stream, "<section class=\"chapter\">\n<h4>%s", chapter->heading);
    if (chapter->site)
        fprintf(stream, " <a href=\"#site=%016" PRIx64 "\" hidden>Show in the graph</a>",
                chapter->site->id);
    fputs("</h4>\n", stream);
    html_write_stack(stream, results, chapter->stack, chapter->end);
    fputs("</section>\n", stream);
}

static void write_alternatives(FILE *stream, const struct results *results,
                               const struct result_finding *finding)
{
    g_autofree char *alternatives = wording_alternatives(finding);
    if (!alternatives)
        return;
    markup_printf(stream, "<details class=\"others\"><summary>%s</summary>\n", alternatives);
    for (uint32_t i = 1; i < finding->injection_count; i++) {
        struct chapter chapter = story_injection(results, finding, i);
        write_chapter(stream, results, &chapter);
        write_replay(stream, "Replay", finding->injections[i].replay);
        g_free(chapter.heading);
    }
    fputs("</details>\n", stream);
}

/* `wrap` is obsolete, but nothing else wraps the lines where styles are forbidden. */
static void write_quotation(FILE *stream, const char *heading, const char *text)
{
    if (!text || !*text)
        return;
    g_autofree char *quotation = wording_quotation(text);
    markup_printf(stream, "<h4>%s</h4>\n<pre class=\"output\" wrap tabindex=\"0\">%s</pre>\n",
                  heading, quotation);
}

static void write_story(FILE *stream, const struct results *results,
                        const struct result_finding *finding)
{
    g_autoptr(GArray) story = story_of(results, finding);
    fputs("<div class=\"story\">\n", stream);
    for (guint i = 0; i < story->len; i++)
        write_chapter(stream, results, &g_array_index(story, struct chapter, i));
    fputs("</div>\n", stream);
    if (story_lacks_object(finding))
        markup_printf(stream, "<p class=\"muted\">%s</p>\n", STORY_WITHOUT_OBJECT);
}

static void write_finding(FILE *stream, const struct results *results, guint index,
                          const char *title)
{
    const struct result_finding *finding = results_finding(results, index);
    markup_printf(stream,
                  "<article class=\"finding card\" id=\"finding-%u\" tabindex=\"-1\">\n"
                  "<h3><a href=\"#finding-%u\">Finding %u</a>: %s</h3>\n",
                  index + 1, index + 1, index + 1, title);
    write_test(stream, finding->test);
    if (finding->lost) {
        g_autofree char *effect = wording_finding(results, finding);
        write_paragraph(stream, "effect", "It shows as", effect);
    }
    write_story(stream, results, finding);
    if (story_advice(finding))
        write_paragraph(stream, "advice", "Advice", story_advice(finding));
    write_replay(stream, "Replay", finding->replay);
    write_replay(stream, "Replay after a rebuild", finding->source_replay);
    write_quotation(stream, WORDING_DUMP, finding->dump);
    write_quotation(stream, finding->report ? WORDING_REPORT : WORDING_OUTPUT,
                    finding->report ?: finding->output);
    write_alternatives(stream, results, finding);
    fputs("</article>\n", stream);
}

static void write_contents(FILE *stream, const GPtrArray *titles)
{
    fputs("<ol id=\"contents\">\n", stream);
    for (guint i = 0; i < titles->len; i++)
        markup_printf(stream, "<li><a href=\"#finding-%u\">%s</a></li>\n", i + 1,
                      (const char *)titles->pdata[i]);
    fputs("</ol>\n", stream);
}

void html_write_findings(const struct results *results, FILE *stream)
{
    if (results->findings->len == 0)
        return;
    g_autoptr(GPtrArray) titles = distinct_titles(results);
    fputs("<section id=\"findings\">\n<h2>Findings</h2>\n", stream);
    if (titles->len > 1)
        write_contents(stream, titles);
    for (guint i = 0; i < titles->len; i++)
        write_finding(stream, results, i, titles->pdata[i]);
    fputs("</section>\n", stream);
}
