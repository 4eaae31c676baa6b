/* Writes results as JSON, one frame, site or finding a line, without holding the text in memory. */
#include "results.h"

#include "frame_json.h"
#include "output_file.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

enum {
    MAX_DIGITS = 20
};

/* Many readers of JSON refuse larger integers, and a program may well ask for SIZE_MAX bytes. */
static json_int_t clamp(uint64_t number)
{
    return (json_int_t)MIN(number, (uint64_t)INT64_MAX);
}

static json_t *number_unless_zero(uint64_t number)
{
    return number ? json_integer(clamp(number)) : NULL;
}

static json_t *id_value(uint64_t id)
{
    return json_sprintf("%016" PRIx64, id);
}

static void write_value(FILE *stream, json_t *value)
{
    json_dumpf(value, stream, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(value);
}

static json_t *command_value(char *const *words)
{
    json_t *command = json_array();
    for (; words && *words; words++)
        json_array_append_new(command, text_json(*words));
    return command;
}

static void write_frame(FILE *stream, const struct results *results, guint index)
{
    write_value(stream, results_frame_json(results_frame(results, index)));
}

/* Sites are nearly all of a large file, and these digits nearly all of a site: printf and Jansson
 * would each take ten times as long. */
static void write_number(FILE *stream, uint64_t number)
{
    char digits[MAX_DIGITS];
    size_t count = 0;
    do
        digits[count++] = (char)('0' + number % 10);
    while (number /= 10);
    while (count > 0)
        putc_unlocked(digits[--count], stream);
}

static void write_count(FILE *stream, const char *prefix, uint64_t count)
{
    fputs_unlocked(prefix, stream);
    write_number(stream, (uint64_t)clamp(count));
}

static void write_name(FILE *stream, const char *prefix, const char *name)
{
    fputs_unlocked(prefix, stream);
    if (name[strspn(name, G_CSET_a_2_z "-_")]) {
        write_value(stream, text_json(name));
        return;
    }
    putc_unlocked('"', stream);
    fputs_unlocked(name, stream);
    putc_unlocked('"', stream);
}

static void write_site(FILE *stream, const struct results *results, guint index)
{
    const struct result_site *site = results_site(results, index);
    fprintf(stream, "{\"id\":\"%016" PRIx64 "\"", site->id);
    write_count(stream, ",\"hits\":", site->hits);
    write_count(stream, ",\"bytes\":", site->bytes);
    if (site->end)
        write_name(stream, ",\"end\":", site->end);
    if (site->injections)
        write_count(stream, ",\"injections\":", site->injections);
    if (site->outcome != SITE_UNTESTED)
        write_name(stream, ",\"outcome\":", site_outcome_names[site->outcome]);
    fputs_unlocked(",\"stack\":[", stream);
    for (uint32_t i = 0; i < site->stack.depth; i++) {
        if (i > 0)
            putc_unlocked(',', stream);
        write_number(stream, site->stack.frames[i]);
    }
    fputs_unlocked("]}", stream);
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

static void write_finding(FILE *stream, const struct results *results, guint index)
{
    const struct result_finding *finding = results_finding(results, index);
    json_t *injections = json_array(), *stack = json_array();
    for (uint32_t i = 0; i < finding->injection_count; i++)
        json_array_append_new(injections, injection_value(&finding->injections[i]));
    for (uint32_t i = 0; i < finding->stack.depth; i++)
        json_array_append_new(stack, json_integer(finding->stack.frames[i]));

    json_t *object = json_pack("{ss so so so}", "kind", finding_kind_names[finding->kind], "sites",
                               sites_value(finding), "injections", injections, "stack", stack);
    json_object_set_new(object, "signal", number_unless_zero((uint64_t)finding->signal));
    if (finding->kind == FINDING_EXIT)
        json_object_set_new(object, "status", json_integer(finding->status));
    if (finding->output_changed)
        json_object_set_new(object, "output_changed", json_true());
    json_object_set_new(object, "output", text_json(finding->output));
    json_object_set_new(object, "dump", text_json(finding->dump));
    json_object_set_new(object, "replay", text_json(finding->replay));
    write_value(stream, object);
}

static void write_other_command(FILE *stream, const struct results *results, guint index)
{
    write_value(stream, command_value(g_ptr_array_index(results->commands, index + 1)));
}

static void write_list(FILE *stream, const struct results *results, const char *key, guint count,
                       void (*write_item)(FILE *, const struct results *, guint))
{
    fprintf(stream, ",\n\"%s\":[", key);
    for (guint i = 0; i < count; i++) {
        fputs_unlocked(i > 0 ? ",\n" : "\n", stream);
        write_item(stream, results, i);
    }
    fputc(']', stream);
}

void results_write_json(const struct results *results, FILE *stream)
{
    const GPtrArray *commands = results->commands;
    write_count(stream, "{\"format\":", RESULTS_FORMAT);
    write_count(stream, ",\"id_scheme\":", results->id_scheme);
    write_name(stream, ",\"mode\":", results->mode);
    fputs(",\"command\":", stream);
    write_value(stream, command_value(commands->len ? g_ptr_array_index(commands, 0) : NULL));
    write_count(stream, ",\"allocations\":", results->allocations);
    write_count(stream, ",\"injections\":", results->injections);
    if (commands->len > 1)
        write_list(stream, results, "other_commands", commands->len - 1, write_other_command);
    write_list(stream, results, "findings", results->findings->len, write_finding);
    write_list(stream, results, "frames", results->frames->len, write_frame);
    write_list(stream, results, "sites", results->sites->len, write_site);
    fputs("}\n", stream);
}

static void write_json(FILE *stream, const void *results)
{
    results_write_json(results, stream);
}

bool results_save(const struct results *results, const char *path)
{
    return output_file_write(path, write_json, results);
}
