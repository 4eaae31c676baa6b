/* Writes results as JSON, one frame, site or finding a line, without holding the text in memory. */
#include "results.h"

#include "cli/base/output_file.h"
#include "json_text.h"
#include "site_id.h"
#include "source_text.h"

#include <inttypes.h>

enum {
    /* The kernel takes a file in pieces of this size much faster than page by page. */
    PIECE_BYTES = 256 * 1024,
};

/* A frame's index and a comma. Sites are nearly all of a large file, and these nearly all of a
 * site, so each is formatted once and then copied with one move. */
struct index_text {
    char text[15];
    uint8_t length;
};

struct writer {
    const struct results *results;
    struct site_source sites;
    GArray *indexes; /* of struct index_text */
    GString *piece;  /* what the stream has yet to get */
    FILE *stream;
};

static json_t *number_unless_zero(uint64_t number)
{
    return number ? json_integer(json_clamp(number)) : NULL;
}

static json_t *id_value(uint64_t id)
{
    return json_sprintf("%016" PRIx64, id);
}

static json_t *command_value(char *const *words)
{
    json_t *command = json_array();
    for (; words && *words; words++)
        json_array_append_new(command, text_json(*words));
    return command;
}

static void write_frame(struct writer *writer, guint index)
{
    json_text_frame(writer->piece, results_frame(writer->results, index));
}

static void format_new_indexes(struct writer *writer)
{
    while (writer->indexes->len < writer->results->frames->len) {
        struct index_text index = {0};
        index.length =
            (uint8_t)snprintf(index.text, sizeof index.text, "%u,", writer->indexes->len);
        g_array_append_val(writer->indexes, index);
    }
}

static void write_indexes(struct writer *writer, struct result_stack stack)
{
    if (stack.depth == 0)
        return;
    format_new_indexes(writer);
    const struct index_text *indexes = (const void *)writer->indexes->data;
    char *end = json_text_reserve(writer->piece, stack.depth * sizeof *indexes);
    for (uint32_t i = 0; i < stack.depth; i++) {
        const struct index_text *index = &indexes[stack.frames[i]];
        memcpy(end, index, sizeof *index);
        end += index->length;
    }
    writer->piece->len = (size_t)(end - writer->piece->str) - strlen(",");
}

static void write_holding(GString *text, struct result_holding held)
{
    if (!held.is_known)
        return;
    json_text_count(text, ",\"live_bytes\":", held.live_bytes);
    json_text_count(text, ",\"live_blocks\":", held.live_blocks);
    json_text_count(text, ",\"peak_bytes\":", held.peak_bytes);
}

static void write_site(struct writer *writer, guint index)
{
    struct result_site site = writer->sites.get(writer->sites.context, index);
    GString *text = writer->piece;
    json_text_syntax(text, "{\"id\":\"");
    json_text_digits(text, site.id, 16, SITE_ID_DIGITS);
    json_text_count(text, "\",\"hits\":", site.hits);
    json_text_count(text, ",\"bytes\":", site.bytes);
    write_holding(text, site.held);
    json_text_string(text, ",\"end\":", site.end);
    if (site.injections)
        json_text_count(text, ",\"injections\":", site.injections);
    if (site.outcome != SITE_UNTESTED)
        json_text_string(text, ",\"outcome\":", site_outcome_names[site.outcome]);
    if (site.omission != OMITTED_NOT)
        json_text_string(text, ",\"left_out\":", site_omission_names[site.omission]);
    if (site.output_changed)
        json_text_syntax(text, ",\"output_changed\":true");
    if (site.aborted_at.depth) {
        json_text_syntax(text, ",\"aborted_at\":[");
        write_indexes(writer, site.aborted_at);
        json_text_syntax(text, "]");
    }
    json_text_syntax(text, ",\"stack\":[");
    write_indexes(writer, site.stack);
    json_text_syntax(text, "]}");
}

static json_t *injection_value(const struct result_injection *injection)
{
    json_t *object = json_pack("{so}", "site", id_value(injection->site));
    json_object_set_new(object, "hit", number_unless_zero(injection->hit));
    json_object_set_new(object, "action", text_json(injection->action));
    json_object_set_new(object, "replay", text_json(injection->replay));
    return object;
}

/* A site may take several injections, and is listed once. */
static json_t *sites_value(const struct result_finding *finding)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    json_t *sites = json_array();
    for (uint32_t i = 0; i < finding->injection_count; i++)
        if (g_hash_table_add(listed, GSIZE_TO_POINTER(finding->injections[i].site)))
            json_array_append_new(sites, id_value(finding->injections[i].site));
    return sites;
}

/* Null for an empty one. */
static json_t *stack_value(struct result_stack stack)
{
    json_t *list = stack.depth ? json_array() : NULL;
    for (uint32_t i = 0; i < stack.depth; i++)
        json_array_append_new(list, json_integer(stack.frames[i]));
    return list;
}

static json_t *lost_value(const struct result_lost *lost)
{
    json_t *object = json_object();
    json_object_set_new(object, "type", text_json(lost->type));
    json_object_set_new(object, "fate", text_json(lost->fate));
    json_object_set_new(object, "injection", number_unless_zero(lost->injection));
    json_object_set_new(object, "stack", stack_value(lost->stack));
    json_object_set_new(object, "used", stack_value(lost->used));
    json_object_set_new(object, "holder", text_json(lost->holder));
    json_object_set_new(object, "holder_stack", stack_value(lost->holder_stack));
    json_object_set_new(object, "marker", text_json(lost->marker));
    json_object_set_new(object, "advice", text_json(lost->advice));
    return object;
}

/* Null if there are none. */
static json_t *leaks_value(const struct result_finding *finding)
{
    json_t *list = finding->leak_count ? json_array() : NULL;
    for (uint32_t i = 0; i < finding->leak_count; i++) {
        const struct result_leak *leak = &finding->leaks[i];
        json_array_append_new(list, json_pack("{sI sI so*}", "bytes", json_clamp(leak->bytes),
                                              "blocks", json_clamp(leak->blocks), "stack",
                                              stack_value(leak->stack)));
    }
    return list;
}

static json_t *test_value(struct result_test test)
{
    json_t *object = json_pack("{so}", "name", text_json(test.name));
    json_object_set_new(object, "file", text_json(test.file));
    json_object_set_new(object, "line", number_unless_zero(test.line));
    return object;
}

static void write_sensitive(struct writer *writer, guint index)
{
    json_text_value(
        writer->piece, "",
        test_value(g_array_index(writer->results->sensitive, struct result_test, index)));
}

static json_t *entries_value(const struct result_extension *extension, enum entry_state state)
{
    g_autoptr(GPtrArray) names = results_entries(extension, state);
    g_ptr_array_add(names, NULL);
    return command_value((char **)names->pdata);
}

static void write_extension(struct writer *writer, guint index)
{
    const struct result_extension *extension = writer->results->extensions->pdata[index];
    json_text_value(writer->piece, "",
                    json_pack("{so sb so so so}", "module", text_json(extension->module),
                              "any_stressed", extension->is_stressed, "stressed",
                              entries_value(extension, ENTRY_STRESSED), "unstressed",
                              entries_value(extension, ENTRY_REACHED), "unreached",
                              entries_value(extension, ENTRY_UNREACHED)));
}

static void write_finding(struct writer *writer, guint index)
{
    const struct result_finding *finding = results_finding(writer->results, index);
    json_t *injections = json_array();
    for (uint32_t i = 0; i < finding->injection_count; i++)
        json_array_append_new(injections, injection_value(&finding->injections[i]));

    json_t *object = json_pack("{so so so so}", "kind", text_json(finding_kind_name(finding)),
                               "sites", sites_value(finding), "injections", injections, "stack",
                               stack_value(finding->stack) ?: json_array());
    json_object_set_new(object, "signal", number_unless_zero((uint64_t)finding->signal));
    if (finding->kind == FINDING_EXIT)
        json_object_set_new(object, "status", json_integer(finding->status));
    if (finding->output_changed)
        json_object_set_new(object, "output_changed", json_true());
    json_object_set_new(object, "touched", stack_value(finding->touched));
    if (finding->lost)
        json_object_set_new(object, "lost", lost_value(finding->lost));
    json_object_set_new(object, "rule", text_json(finding->rule));
    json_object_set_new(object, "function", text_json(finding->function));
    json_object_set_new(object, "advice", text_json(finding->advice));
    json_object_set_new(object, "output", text_json(finding->output));
    json_object_set_new(object, "report", text_json(finding->report));
    json_object_set_new(object, "leaked_bytes", number_unless_zero(finding->leaked_bytes));
    json_object_set_new(object, "leaks", leaks_value(finding));
    json_object_set_new(object, "dump", text_json(finding->dump));
    json_object_set_new(object, "replay", text_json(finding->replay));
    json_object_set_new(object, "source_replay", text_json(finding->source_replay));
    if (finding->test.name)
        json_object_set_new(object, "test", test_value(finding->test));
    json_text_value(writer->piece, "", object);
}

static void write_other_command(struct writer *writer, guint index)
{
    json_text_value(writer->piece, "",
                    command_value(g_ptr_array_index(writer->results->commands, index + 1)));
}

/* Null if none is recorded. */
static json_t *verdict_value(struct result_verdict verdict)
{
    return verdict.reason
               ? json_pack("{si so}", "exit", verdict.exit, "reason", text_json(verdict.reason))
               : NULL;
}

static void write_run(struct writer *writer, guint index)
{
    const struct result_run *run = &g_array_index(writer->results->runs, struct result_run, index);
    json_text_value(writer->piece, "",
                    json_pack("{so so* so so*}", "mode", text_json(run->mode), "flags",
                              run->flags ? command_value(run->flags) : NULL, "command",
                              command_value(run->command), "verdict", verdict_value(run->verdict)));
}

/* Those of an earlier release's file do not, so it comes back as it was. */
static bool runs_tell_more_than_commands(const struct results *results)
{
    for (guint i = 0; i < results->runs->len; i++) {
        const struct result_run *run = &g_array_index(results->runs, struct result_run, i);
        if (run->flags || run->verdict.reason || strcmp(run->mode, results->mode) != 0)
            return true;
    }
    return false;
}

static void write_unseen(struct writer *writer, guint index)
{
    json_text_string(writer->piece, "", writer->results->unseen->pdata[index]);
}

static void send_piece(struct writer *writer)
{
    fwrite(writer->piece->str, 1, writer->piece->len, writer->stream);
    g_string_truncate(writer->piece, 0);
}

static void write_list(struct writer *writer, const char *key, guint count,
                       void (*write_item)(struct writer *, guint))
{
    json_text_string(writer->piece, ",\n", key);
    json_text_syntax(writer->piece, ":[");
    for (guint i = 0; i < count; i++) {
        json_text_syntax(writer->piece, i > 0 ? ",\n" : "\n");
        write_item(writer, i);
        if (writer->piece->len >= PIECE_BYTES)
            send_piece(writer);
    }
    json_text_syntax(writer->piece, "]");
}

static void write_results(struct writer *writer)
{
    const struct results *results = writer->results;
    const GPtrArray *commands = results->commands;
    const struct result_run *only_run =
        results->runs->len == 1 ? (void *)results->runs->data : NULL;
    json_text_count(writer->piece, "{\"format\":", RESULTS_FORMAT);
    if (results->verdict.reason)
        json_text_value(writer->piece, ",\"verdict\":", verdict_value(results->verdict));
    json_text_count(writer->piece, ",\"id_scheme\":", results->id_scheme);
    json_text_string(writer->piece, ",\"mode\":", results->mode);
    if (only_run && only_run->flags)
        json_text_value(writer->piece, ",\"flags\":", command_value(only_run->flags));
    json_text_value(writer->piece, ",\"command\":",
                    command_value(commands->len ? g_ptr_array_index(commands, 0) : NULL));
    json_text_count(writer->piece, ",\"allocations\":", results->allocations);
    json_text_count(writer->piece, ",\"injections\":", results->injections);
    write_holding(writer->piece, results->held);
    if (results->is_growth)
        json_text_syntax(writer->piece, ",\"growth\":true");
    if (results->sources != SOURCES_UNSAVED)
        json_text_syntax(writer->piece, ",\"sources_saved\":true");
    if (results->runs->len > 1 && runs_tell_more_than_commands(results))
        write_list(writer, "runs", results->runs->len, write_run);
    if (commands->len > 1)
        write_list(writer, "other_commands", commands->len - 1, write_other_command);
    if (results->unseen->len)
        write_list(writer, "unseen", results->unseen->len, write_unseen);
    if (results->extensions->len)
        write_list(writer, "extensions", results->extensions->len, write_extension);
    if (results->sensitive->len)
        write_list(writer, "sensitive", results->sensitive->len, write_sensitive);
    write_list(writer, "findings", results->findings->len, write_finding);
    write_list(writer, "sites", writer->sites.count, write_site);
    if (results->sources == SOURCES_AT_HAND) /* only now, since sites may have added frames */
        source_text_keep((struct results *)results);
    write_list(writer, "frames", results->frames->len, write_frame);
    json_text_syntax(writer->piece, "}\n");
}

struct content {
    const struct results *results;
    struct site_source sites;
};

static void write_content(FILE *stream, const void *context)
{
    const struct content *content = context;
    g_autoptr(GArray) indexes = g_array_new(FALSE, FALSE, sizeof(struct index_text));
    g_autoptr(GString) piece = g_string_new(NULL);
    struct writer writer = {content->results, content->sites, indexes, piece, stream};
    write_results(&writer);
    send_piece(&writer);
}

static struct result_site get_own_site(void *results, guint index)
{
    return *results_site(results, index);
}

static struct site_source own_sites(const struct results *results)
{
    return (struct site_source){results->sites->len, get_own_site, (void *)results};
}

void results_write_json(const struct results *results, FILE *stream)
{
    write_content(stream, &(struct content){results, own_sites(results)});
}

bool results_save_with_sites(const struct results *results, struct site_source sites,
                             const char *path)
{
    return output_file_write(path, write_content, &(struct content){results, sites});
}

bool results_save(const struct results *results, const char *path)
{
    return results_save_with_sites(results, own_sites(results), path);
}
