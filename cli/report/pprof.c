/* Writes a gzipped perftools.profiles.Profile, as described by profile.proto in google/pprof. */
#include "formats.h"

#include "cli/results/safe_text.h"
#include "wording.h"

#include <string.h>
#include <zlib.h>

enum {
    WIRE_VARINT = 0,
    WIRE_BYTES = 2
};

/* Field numbers. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,
    VALUE_TYPE_NAME = 1,
    VALUE_TYPE_UNIT = 2,
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    ID = 1, /* of a mapping, location or function */
    MAPPING_MEMORY_LIMIT = 3,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_INLINE_FRAMES = 10, /* after those for files and lines */
    LOCATION_MAPPING = 2,
    LOCATION_ADDRESS = 3,
    LOCATION_LINE = 4,
    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,
    FUNCTION_NAME = 2,
    FUNCTION_FILE = 4,
};

/* Fields may come in any order, so each thing is written when it is first needed. */
struct profile {
    const struct results *results;
    GString *out;
    GHashTable *strings;   /* to their index */
    GHashTable *mappings;  /* the set of their ids, which are the indexes of their paths */
    GHashTable *functions; /* from the indexes of name and file to the id */
    bool *has_location;    /* for each frame; the location's id is the frame's index plus 1 */
};

static void put_varint(GString *message, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(message, (char)(value | 0x80));
    g_string_append_c(message, (char)value);
}

static void put_number(GString *message, unsigned field, uint64_t value)
{
    put_varint(message, field << 3 | WIRE_VARINT);
    put_varint(message, value);
}

/* Frees `content`. */
static void put_bytes(GString *message, unsigned field, GString *content)
{
    put_varint(message, field << 3 | WIRE_BYTES);
    put_varint(message, content->len);
    g_string_append_len(message, content->str, (gssize)content->len);
    g_string_free(content, true);
}

static uint64_t string_index(struct profile *profile, const char *bytes)
{
    g_autofree char *text = safe_text(bytes ? bytes : "", TEXT_LINE);
    gpointer index;
    if (!g_hash_table_lookup_extended(profile->strings, text, NULL, &index)) {
        index = GUINT_TO_POINTER(g_hash_table_size(profile->strings));
        put_bytes(profile->out, PROFILE_STRING, g_string_new(text));
        g_hash_table_insert(profile->strings, g_steal_pointer(&text), index);
    }
    return GPOINTER_TO_UINT(index);
}

static uint64_t mapping_id(struct profile *profile, const char *module)
{
    uint64_t path = string_index(profile, module);
    if (path && g_hash_table_add(profile->mappings, GSIZE_TO_POINTER(path))) {
        GString *mapping = g_string_new(NULL);
        put_number(mapping, ID, path);
        put_number(mapping, MAPPING_MEMORY_LIMIT, UINT32_MAX);
        put_number(mapping, MAPPING_FILE, path);
        /* These keep pprof from looking for the binary to name the frames again. */
        for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINE_FRAMES; field++)
            put_number(mapping, field, true);
        put_bytes(profile->out, PROFILE_MAPPING, mapping);
    }
    return path;
}

static uint64_t function_id(struct profile *profile, const struct result_frame *frame)
{
    g_autofree char *text = wording_frame(frame);
    uint64_t name = string_index(profile, text), file = string_index(profile, frame->file);
    gpointer key = GSIZE_TO_POINTER(file << 32 | name);
    uint64_t id = GPOINTER_TO_SIZE(g_hash_table_lookup(profile->functions, key));
    if (id)
        return id;
    id = g_hash_table_size(profile->functions) + 1;
    g_hash_table_insert(profile->functions, key, GSIZE_TO_POINTER(id));
    GString *function = g_string_new(NULL);
    put_number(function, ID, id);
    put_number(function, FUNCTION_NAME, name);
    put_number(function, FUNCTION_FILE, file);
    put_bytes(profile->out, PROFILE_FUNCTION, function);
    return id;
}

static uint64_t location_id(struct profile *profile, uint32_t index)
{
    if (profile->has_location[index])
        return index + 1;
    profile->has_location[index] = true;

    const struct result_frame *frame = results_frame(profile->results, index);
    GString *line = g_string_new(NULL), *location = g_string_new(NULL);
    put_number(line, LINE_FUNCTION, function_id(profile, frame));
    put_number(line, LINE_NUMBER, frame->line);
    put_number(location, ID, index + 1);
    put_number(location, LOCATION_MAPPING, mapping_id(profile, frame->module));
    put_number(location, LOCATION_ADDRESS, frame->offset);
    put_bytes(location, LOCATION_LINE, line);
    put_bytes(profile->out, PROFILE_LOCATION, location);
    return index + 1;
}

static void put_sample_type(struct profile *profile, const char *name, const char *unit)
{
    GString *type = g_string_new(NULL);
    put_number(type, VALUE_TYPE_NAME, string_index(profile, name));
    put_number(type, VALUE_TYPE_UNIT, string_index(profile, unit));
    put_bytes(profile->out, PROFILE_SAMPLE_TYPE, type);
}

static void put_sample(struct profile *profile, const struct result_site *site)
{
    /* pprof takes the first mapping for the program's, which holds the outermost frame. */
    if (site->stack.depth > 0)
        location_id(profile, site->stack.frames[site->stack.depth - 1]);

    GString *locations = g_string_new(NULL), *values = g_string_new(NULL);
    for (uint32_t i = 0; i < site->stack.depth; i++)
        put_varint(locations, location_id(profile, site->stack.frames[i]));
    put_varint(values, site->hits);
    put_varint(values, site->bytes);
    put_varint(values, site->injections);
    if (profile->results->held.is_known) {
        put_varint(values, site->held.live_blocks);
        put_varint(values, site->held.live_bytes);
        put_varint(values, site->held.peak_bytes);
    }

    GString *sample = g_string_new(NULL);
    put_bytes(sample, SAMPLE_LOCATIONS, locations);
    put_bytes(sample, SAMPLE_VALUES, values);
    put_bytes(profile->out, PROFILE_SAMPLE, sample);
}

static void write_gzipped(FILE *stream, const GString *bytes)
{
    enum {
        GZIP_WRAPPER = 16,
        DEFAULT_MEMORY_LEVEL = 8
    };
    z_stream zip = {.next_in = (Bytef *)bytes->str, .avail_in = (uInt)bytes->len};
    if (deflateInit2(&zip, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER, DEFAULT_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("out of memory");
    for (int status = Z_OK; status == Z_OK;) {
        Bytef block[1 << 16];
        zip.next_out = block;
        zip.avail_out = sizeof block;
        status = deflate(&zip, Z_FINISH);
        fwrite(block, 1, sizeof block - zip.avail_out, stream);
    }
    deflateEnd(&zip);
}

void pprof_write(const struct results *results, enum site_weight weight, FILE *stream)
{
    static const char *const types[] = {
        [WEIGHT_COUNT] = "alloc_objects",
        [WEIGHT_BYTES] = "alloc_space",
        [WEIGHT_LIVE] = "inuse_space",
        [WEIGHT_PEAK] = "peak_space",
    };
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) mappings = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    bool *has_location = g_new0(bool, results->frames->len);
    struct profile profile = {results, out, strings, mappings, functions, has_location};

    string_index(&profile, ""); /* the format wants it first */
    put_sample_type(&profile, types[WEIGHT_COUNT], "count");
    put_sample_type(&profile, types[WEIGHT_BYTES], "bytes");
    put_sample_type(&profile, "injections", "count");
    if (results->held.is_known) {
        put_sample_type(&profile, "inuse_objects", "count");
        put_sample_type(&profile, types[WEIGHT_LIVE], "bytes");
        put_sample_type(&profile, types[WEIGHT_PEAK], "bytes");
    }
    put_number(out, PROFILE_DEFAULT_SAMPLE_TYPE, string_index(&profile, types[weight]));
    for (guint i = 0; i < results->sites->len; i++)
        put_sample(&profile, results_site(results, i));
    g_free(has_location);
    write_gzipped(stream, out);
}
