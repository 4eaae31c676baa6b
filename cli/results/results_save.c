/* Writes results as JSON, one frame, site or finding a line, without holding the text in memory. */
#include "results.h"

#include "frame_json.h"
#include "output_file.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

enum {
    MAX_DIGITS = 20,
    ID_DIGITS = 16,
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
    struct index_text *indexes;
    GString *piece; /* what the stream has yet to get; it is not terminated */
    FILE *stream;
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

/* Makes room for `size` more bytes, and returns where they go. It saves a call for each of the
 * millions of short texts. */
static inline char *reserve(GString *piece, size_t size)
{
    size_t length = piece->len;
    if (length + size >= piece->allocated_len)
        g_string_set_size(piece, length + size)->len = length;
    return piece->str + length;
}

static inline int append(const char *text, size_t size, void *piece)
{
    memcpy(reserve(piece, size), text, size);
    ((GString *)piece)->len += size;
    return 0;
}

static inline void write_text(struct writer *writer, const char *text)
{
    append(text, strlen(text), writer->piece);
}

static void write_value(struct writer *writer, json_t *value)
{
    json_dump_callback(value, append, writer->piece, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(value);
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
    write_value(writer, results_frame_json(results_frame(writer->results, index)));
}

/* For the numbers of every site, printf and Jansson would each take ten times as long. */
static inline void write_number(struct writer *writer, uint64_t number, unsigned base, int width)
{
    char digits[MAX_DIGITS], *end = digits + MAX_DIGITS, *first = end;
    for (; number || end - first < width; number /= base)
        *--first = "0123456789abcdef"[number % base];
    append(first, (size_t)(end - first), writer->piece);
}

static inline void write_count(struct writer *writer, const char *prefix, uint64_t count)
{
    write_text(writer, prefix);
    write_number(writer, (uint64_t)clamp(count), 10, 1);
}

static void write_name(struct writer *writer, const char *prefix, const char *name)
{
    write_text(writer, prefix);
    if (name[strspn(name, G_CSET_a_2_z "-_")]) {
        write_value(writer, text_json(name));
        return;
    }
    write_text(writer, "\"");
    write_text(writer, name);
    write_text(writer, "\"");
}

static struct index_text *format_indexes(guint count)
{
    struct index_text *indexes = g_new0(struct index_text, count);
    for (guint i = 0; i < count; i++)
        indexes[i].length = (uint8_t)snprintf(indexes[i].text, sizeof indexes[i].text, "%u,", i);
    return indexes;
}

static void write_indexes(struct writer *writer, struct result_stack stack)
{
    if (stack.depth == 0)
        return;
    const struct index_text *indexes = writer->indexes;
    char *end = reserve(writer->piece, stack.depth * sizeof *indexes);
    for (uint32_t i = 0; i < stack.depth; i++) {
        const struct index_text *index = &indexes[stack.frames[i]];
        memcpy(end, index, sizeof *index);
        end += index->length;
    }
    writer->piece->len = (size_t)(end - writer->piece->str) - strlen(",");
}

static void write_site(struct writer *writer, guint index)
{
    struct result_site site = writer->sites.get(writer->sites.context, index);
    write_text(writer, "{\"id\":\"");
    write_number(writer, site.id, 16, ID_DIGITS);
    write_count(writer, "\",\"hits\":", site.hits);
    write_count(writer, ",\"bytes\":", site.bytes);
    if (site.end)
        write_name(writer, ",\"end\":", site.end);
    if (site.injections)
        write_count(writer, ",\"injections\":", site.injections);
    if (site.outcome != SITE_UNTESTED)
        write_name(writer, ",\"outcome\":", site_outcome_names[site.outcome]);
    write_text(writer, ",\"stack\":[");
    write_indexes(writer, site.stack);
    write_text(writer, "]}");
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

static void write_finding(struct writer *writer, guint index)
{
    const struct result_finding *finding = results_finding(writer->results, index);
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
    write_value(writer, object);
}

static void write_other_command(struct writer *writer, guint index)
{
    write_value(writer, command_value(g_ptr_array_index(writer->results->commands, index + 1)));
}

static void send_piece(struct writer *writer)
{
    fwrite(writer->piece->str, 1, writer->piece->len, writer->stream);
    g_string_truncate(writer->piece, 0);
}

static void write_list(struct writer *writer, const char *key, guint count,
                       void (*write_item)(struct writer *, guint))
{
    write_name(writer, ",\n", key);
    write_text(writer, ":[");
    for (guint i = 0; i < count; i++) {
        write_text(writer, i > 0 ? ",\n" : "\n");
        write_item(writer, i);
        if (writer->piece->len >= PIECE_BYTES)
            send_piece(writer);
    }
    write_text(writer, "]");
}

static void write_results(struct writer *writer)
{
    const struct results *results = writer->results;
    const GPtrArray *commands = results->commands;
    write_count(writer, "{\"format\":", RESULTS_FORMAT);
    write_count(writer, ",\"id_scheme\":", results->id_scheme);
    write_name(writer, ",\"mode\":", results->mode);
    write_text(writer, ",\"command\":");
    write_value(writer, command_value(commands->len ? g_ptr_array_index(commands, 0) : NULL));
    write_count(writer, ",\"allocations\":", results->allocations);
    write_count(writer, ",\"injections\":", results->injections);
    if (commands->len > 1)
        write_list(writer, "other_commands", commands->len - 1, write_other_command);
    write_list(writer, "findings", results->findings->len, write_finding);
    write_list(writer, "frames", results->frames->len, write_frame);
    write_list(writer, "sites", writer->sites.count, write_site);
    write_text(writer, "}\n");
}

struct content {
    const struct results *results;
    struct site_source sites;
};

static void write_content(FILE *stream, const void *context)
{
    const struct content *content = context;
    g_autofree struct index_text *indexes = format_indexes(content->results->frames->len);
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
