/* Writes findings so that a code host shows them at their lines: as SARIF 2.1.0, and as the
 * workflow commands of GitHub Actions. */
#include "formats.h"

#include "cli/base/message.h"
#include "cli/results/json_text.h"
#include "cli/results/safe_text.h"
#include "story.h"
#include "text_report.h"
#include "wording.h"

#include <string.h>

/* A path beneath the current folder is relative to it, as a code host wants it. */
static json_t *sarif_location(const struct result_frame *frame, const char *text)
{
    const char *path = story_relative_path(frame->file);
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    json_t *place = json_pack("{s{so}}", "artifactLocation", "uri",
                              json_sprintf("%s%s", *path == '/' ? "file://" : "", escaped));
    json_object_set_new(place, "region", json_pack("{sI}", "startLine", (json_int_t)frame->line));
    return json_pack("{so s{so}}", "physicalLocation", place, "message", "text", text_json(text));
}

static json_t *sarif_steps(const struct results *results, const struct result_finding *finding)
{
    json_t *steps = json_array();
    g_autoptr(GArray) story = story_of(results, finding);
    for (guint i = 0; i < story->len; i++) {
        const struct chapter *chapter = &g_array_index(story, struct chapter, i);
        const struct result_frame *frame = story_line_of(results, chapter->stack);
        if (frame)
            json_array_append_new(
                steps, json_pack("{so}", "location", sarif_location(frame, chapter->heading)));
    }
    return steps;
}

static json_t *sarif_result(const struct results *results, const struct result_finding *finding)
{
    g_autofree char *headline = wording_headline(results, finding);
    g_autofree char *text = g_strjoin(". ", headline, story_advice(finding), NULL);
    json_t *result =
        json_pack("{so ss s{so}}", "ruleId", text_json(finding->rule ?: finding_kind_name(finding)),
                  "level", "error", "message", "text", text_json(text));
    const struct result_frame *frame = story_main_line(results, finding);
    if (frame)
        json_object_set_new(result, "locations", json_pack("[o]", sarif_location(frame, headline)));
    json_auto_t *steps = sarif_steps(results, finding);
    if (json_array_size(steps) > 1)
        json_object_set_new(result, "codeFlows",
                            json_pack("[{s[{sO}]}]", "threadFlows", "locations", steps));
    if (finding->replay)
        json_object_set_new(result, "properties",
                            json_pack("{so}", "replay", text_json(finding->replay)));
    return result;
}

void sarif_write(const struct results *results, FILE *stream)
{
    g_autofree char *verdict = wording_verdict(results);
    g_autofree char *run = wording_run(results);
    json_t *invocation =
        json_pack("{sb ss ss}", "executionSuccessful", !results_are_inconclusive(results),
                  "exitCodeDescription", verdict, "commandLine", run);
    if (results->verdict.reason)
        json_object_set_new(invocation, "exitCode", json_integer(results->verdict.exit));
    json_t *findings = json_array();
    for (guint i = 0; i < results->findings->len; i++)
        json_array_append_new(findings, sarif_result(results, results_finding(results, i)));
    json_auto_t *log = json_pack("{ss s[{s[o] s{s{ss ss}} so}]}", "version", "2.1.0", "runs",
                                 "invocations", invocation, "tool", "driver", "name", "stackshake",
                                 "version", STACKSHAKE_VERSION, "results", findings);
    json_dumpf(log, stream, JSON_INDENT(2));
    fputc('\n', stream);
}

/* In a property, the characters that would end it are escaped too. */
static void put_escaped(FILE *stream, const char *bytes, bool is_property)
{
    g_autofree char *text = safe_text(bytes, TEXT_LINES);
    for (const char *next = text; *next; next++)
        if (strchr(is_property ? "%\r\n:," : "%\r\n", *next))
            fprintf(stream, "%%%02X", (unsigned)*next);
        else
            fputc(*next, stream);
}

static void annotate(FILE *stream, const char *level, const struct result_frame *frame,
                     const char *title, const char *text)
{
    fprintf(stream, "::%s ", level);
    if (frame) {
        fputs("file=", stream);
        put_escaped(stream, story_relative_path(frame->file), true);
        fprintf(stream, ",line=%u,", frame->line);
    }
    fputs("title=", stream);
    put_escaped(stream, title, true);
    fputs("::", stream);
    put_escaped(stream, text, false);
    fputc('\n', stream);
}

void github_write(const struct results *results, FILE *stream)
{
    g_autofree char *verdict = wording_verdict(results);
    annotate(stream, results_are_inconclusive(results) ? "error" : "notice", NULL, "stackshake",
             verdict);
    for (guint i = 0; i < results->findings->len; i++) {
        const struct result_finding *finding = results_finding(results, i);
        g_autofree char *headline = wording_headline(results, finding);
        g_autofree char *text = text_report_finding_text(results, i);
        annotate(stream, "error", story_main_line(results, finding), headline, text);
    }
}
