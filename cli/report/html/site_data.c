/* Writes the data of the graph and its table. ../page/site_data.js describes it. */
#include "parts.h"

#include "cli/report/call_paths.h"
#include "cli/results/json_text.h"
#include "cli/results/safe_text.h"
#include "cli/results/site_id.h"
#include "site_status.h"

#include <inttypes.h>
#include <string.h>

struct writer {
    const struct html_page *page;
    const struct results *results;
    struct call_paths paths;
    uint8_t *claims; /* for results_charged_frame */
    GString *text;
};

typedef void write_item(struct writer *writer, guint index);

static const struct result_site *site_at(const struct writer *writer, guint index)
{
    return writer->paths.sites->pdata[index];
}

static void write_text(struct writer *writer, const char *syntax, const char *bytes)
{
    g_autofree char *text = safe_text(bytes ?: "", TEXT_LINE);
    json_text_string(writer->text, syntax, text);
}

static void write_list(struct writer *writer, const char *key, guint count, write_item *write)
{
    json_text_string(writer->text, ",\n", key);
    json_text_syntax(writer->text, ":[");
    for (guint i = 0; i < count; i++) {
        json_text_syntax(writer->text, i ? "," : "");
        write(writer, i);
    }
    json_text_syntax(writer->text, "]");
}

static void write_label(struct writer *writer, guint index)
{
    const struct call_label *label = &g_array_index(writer->paths.labels, struct call_label, index);
    json_text_string(writer->text, "{\"name\":", label->name);
    json_text_string(writer->text, ",\"origin\":", label->origin);
    json_text_string(writer->text, ",\"kind\":", result_frame_kind_names[label->kind]);
    json_text_syntax(writer->text, "}");
}

static void write_frame(struct writer *writer, guint index)
{
    const struct result_frame *frame = results_frame(writer->results, index);
    json_text_count(writer->text, "{\"label\":", writer->paths.label_of_frame[index]);
    if (frame->file)
        write_text(writer, ",\"file\":", frame->file);
    if (frame->line)
        json_text_count(writer->text, ",\"line\":", frame->line);
    if (frame->source)
        write_text(writer, ",\"source\":", frame->source);
    json_text_syntax(writer->text, "}");
}

static void write_status(struct writer *writer, guint index)
{
    json_text_string(writer->text, "{\"name\":", site_statuses[index].name);
    json_text_string(writer->text, ",\"meaning\":", site_statuses[index].meaning);
    json_text_count(writer->text, ",\"isStressed\":", site_statuses[index].is_stressed);
    json_text_syntax(writer->text, "}");
}

static void write_id(struct writer *writer, const char *syntax, uint64_t id)
{
    json_text_syntax(writer->text, syntax);
    json_text_syntax(writer->text, "\"");
    json_text_digits(writer->text, id, 16, SITE_ID_DIGITS);
    json_text_syntax(writer->text, "\"");
}

static void write_finding(struct writer *writer, guint index)
{
    const struct result_finding *finding = results_finding(writer->results, index);
    json_text_syntax(writer->text, "[");
    for (uint32_t i = 0; i < finding->injection_count; i++)
        write_id(writer, i ? "," : "", finding->injections[i].site);
    json_text_syntax(writer->text, "]");
}

static void write_site_id(struct writer *writer, guint index)
{
    write_id(writer, "", site_at(writer, index)->id);
}

static void write_site_status(struct writer *writer, guint index)
{
    json_text_count(writer->text, "", site_status_of(site_at(writer, index)));
}

static void write_injections(struct writer *writer, guint index)
{
    json_text_count(writer->text, "", site_at(writer, index)->injections);
}

static void write_charged(struct writer *writer, guint index)
{
    const struct result_frame *frame =
        results_charged_frame(writer->results, site_at(writer, index)->stack, writer->claims);
    if (frame)
        json_text_count(writer->text, "", (uint64_t)(frame - results_frame(writer->results, 0)));
    else
        json_text_syntax(writer->text, "-1");
}

static uint32_t frame_at(const struct result_site *site, uint32_t level)
{
    return site->stack.frames[site->stack.depth - 1 - level];
}

static void write_path(struct writer *writer, guint index)
{
    const struct result_site *site = site_at(writer, index);
    const struct result_site *last = index ? site_at(writer, index - 1) : NULL;
    uint32_t shared = last ? call_paths_shared(&writer->paths, last, site) : 0, changes = 0;
    for (uint32_t level = 0; level < shared; level++)
        changes += frame_at(site, level) != frame_at(last, level);
    json_text_count(writer->text, "", shared);
    json_text_count(writer->text, ",", changes);
    json_text_count(writer->text, ",", site->stack.depth - shared);
    for (uint32_t level = 0; level < site->stack.depth; level++) {
        if (level < shared && frame_at(site, level) == frame_at(last, level))
            continue;
        if (level < shared)
            json_text_count(writer->text, ",", level);
        json_text_count(writer->text, ",", frame_at(site, level));
    }
}

static void write_weight(struct writer *writer, enum site_weight weight)
{
    const GArray *declines = writer->page->declines;
    json_text_string(writer->text, ",\n", weight_names[weight]);
    json_text_syntax(writer->text, ":[");
    for (guint i = 0; i < writer->paths.sites->len; i++) {
        const struct result_site *site = site_at(writer, i);
        ptrdiff_t position = site - results_site(writer->results, 0);
        uint64_t decline =
            declines ? site_weight(&g_array_index(declines, struct result_site, position), weight)
                     : 0;
        json_text_syntax(writer->text, i ? "," : "");
        json_text_count(writer->text, decline ? "-" : "", decline ?: site_weight(site, weight));
    }
    json_text_syntax(writer->text, "]");
}

static void write_sites(struct writer *writer)
{
    const guint count = writer->paths.sites->len;
    write_list(writer, "ids", count, write_site_id);
    write_list(writer, "paths", count, write_path);
    write_list(writer, "charged", count, write_charged);
    for (enum site_weight weight = WEIGHT_COUNT; weight <= WEIGHT_PEAK; weight++)
        if (writer->results->held.is_known || !weight_needs_frees(weight))
            write_weight(writer, weight);
    if (!results_only_count(writer->results)) {
        write_list(writer, "injections", count, write_injections);
        write_list(writer, "status", count, write_site_status);
    }
}

/* In JSON, '<' can occur only inside a string, where an escape may stand for it. */
static void write_for_script(const char *json, FILE *stream)
{
    for (const char *end; *(end = strchrnul(json, '<')); json = end + 1) {
        fwrite(json, 1, (size_t)(end - json), stream);
        fputs("\\u003c", stream);
    }
    fputs(json, stream);
}

void html_write_site_data(const struct html_page *page, FILE *stream)
{
    const struct results *results = page->results;
    g_autoptr(GString) text = g_string_new(NULL);
    uint8_t *claims = g_new0(uint8_t, results->frames->len);
    struct writer writer = {page, results, call_paths_of(results), claims, text};
    guint status_count = 0;
    while (site_statuses[status_count].name)
        status_count++;

    json_text_string(text, "{\"weight\":", weight_names[page->weight]);
    json_text_count(text, ",\"isDiff\":", results->is_growth);
    write_list(&writer, "labels", writer.paths.labels->len, write_label);
    write_list(&writer, "frames", results->frames->len, write_frame);
    write_list(&writer, "statuses", status_count, write_status);
    write_list(&writer, "findings", results->findings->len, write_finding);
    write_sites(&writer);
    g_string_append(text, "}"); /* which also terminates it */
    write_for_script(text->str, stream);
    call_paths_free(&writer.paths);
    g_free(claims);
}
