/* Writes the flame graph's data. page/call_tree.js describes it. */
#include "html_parts.h"

#include "call_paths.h"
#include "cli/results/safe_text.h"
#include "wording.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

/* In JSON, '<' can occur only inside a string, where an escape may stand for it. */
static int write_for_script(const char *json, size_t size, void *stream)
{
    for (size_t i = 0; i < size; i++)
        if (json[i] == '<')
            fputs("\\u003c", stream);
        else
            fputc(json[i], stream);
    return 0;
}

static void write_member(FILE *stream, const char *key, json_t *value)
{
    fprintf(stream, "\"%s\":", key);
    json_dump_callback(value, write_for_script, stream, JSON_COMPACT | JSON_ENCODE_ANY);
    fputs(",\n", stream);
    json_decref(value);
}

static json_t *labels_value(const struct call_paths *paths)
{
    json_t *labels = json_array();
    for (guint i = 0; i < paths->labels->len; i++) {
        const struct call_label *label = &g_array_index(paths->labels, struct call_label, i);
        json_array_append_new(labels, json_pack("[sss]", label->name, label->origin,
                                                result_frame_kind_names[label->kind]));
    }
    return labels;
}

static json_t *outcomes_value(void)
{
    json_t *names = json_array();
    for (const char *const *name = site_outcome_names; *name; name++)
        json_array_append_new(names, json_string(*name));
    return names;
}

/* Returns the index in `places` of the function and line that the site is listed under. */
static size_t place_of(const struct results *results, const struct result_site *site,
                       json_t *places, GHashTable *indexes)
{
    const struct result_frame *frame = results_telling_frame(results, site->stack);
    if (!frame)
        return 0;
    size_t index = GPOINTER_TO_SIZE(g_hash_table_lookup(indexes, frame));
    if (index)
        return index;

    g_autofree char *name = wording_frame(frame);
    g_autofree char *file = safe_text(frame->file ? basename(frame->file) : "", TEXT_LINE);
    index = json_array_size(places);
    json_array_append_new(places, frame->file && frame->line
                                      ? json_sprintf("%s at %s:%u", name, file, frame->line)
                                      : json_string(name));
    g_hash_table_insert(indexes, (gpointer)frame, GSIZE_TO_POINTER(index));
    return index;
}

void html_write_site_data(const struct results *results, FILE *stream)
{
    struct call_paths paths = call_paths_of(results);
    g_autoptr(GHashTable) place_indexes = g_hash_table_new(NULL, NULL);
    json_t *places = json_pack("[s]", "(no stack)");

    fputc('{', stream);
    write_member(stream, "labels", labels_value(&paths));
    write_member(stream, "outcomes", outcomes_value());
    fputs("\"sites\":[", stream);
    for (guint i = 0; i < paths.sites->len; i++) {
        const struct result_site *site = g_ptr_array_index(paths.sites, i);
        uint32_t shared =
            i > 0 ? call_paths_shared(&paths, g_ptr_array_index(paths.sites, i - 1), site) : 0;
        fprintf(stream, "%s[\"%016" PRIx64 "\",%" PRIu64 ",%" PRIu64 ",%u,%u,%zu,%u",
                i > 0 ? ",\n" : "", site->id, site->hits, site->bytes, site->injections,
                site->outcome, place_of(results, site, places, place_indexes), shared);
        for (uint32_t level = shared; level < site->stack.depth; level++)
            fprintf(stream, ",%u", call_paths_label(&paths, site, level));
        fputc(']', stream);
    }
    fputs("],\n", stream);
    write_member(stream, "places", places);
    fprintf(stream, "\"stress\":%s}", strcmp(results->mode, "sites") == 0 ? "false" : "true");
    call_paths_free(&paths);
}
