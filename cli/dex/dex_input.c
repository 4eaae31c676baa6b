/* Opens what the user names: a .dex or .odex file, or an archive of DEX files, or a mapping. */
#include "dex_input.h"

#include "cli/base/message.h"
#include "dex_archive.h"
#include "runtime/dex/file/dex_file.h"
#include "runtime/dex/file/dex_layout.h"
#include "runtime/dex/retrace/mapping.h"

#include <zlib.h>

struct visit {
    dex_visitor *function;
    void *context;
};

static bool complain(const char *name, struct shake_format_error error)
{
    message("%s: at offset %zu (0x%zx): %s", name, error.offset, error.offset, error.reason);
    return false;
}

static bool check_sum(const char *name, const uint8_t *file, size_t field, struct dex_span span)
{
    if (adler32_z(adler32(0, NULL, 0), file + span.offset, span.size) == load_u32(file + field))
        return true;
    return complain(name,
                    (struct shake_format_error){field, "the checksum does not match the rest"});
}

static bool check_sums(const char *name, const struct shake_dex *dex)
{
    struct dex_span summed = {dex->own.offset + HEADER_SIGNATURE, dex->own.size - HEADER_SIGNATURE};
    return check_sum(name, dex->file, dex->own.offset + HEADER_CHECKSUM, summed) &&
           (!dex->is_odex || check_sum(name, dex->file, ODEX_CHECKSUM, dex->odex_tail));
}

static bool visit_file(void *context, const char *name, const void *bytes, size_t size)
{
    const struct visit *visit = context;
    size_t header = 0;
    do {
        struct shake_format_error error;
        struct shake_dex *dex = shake_dex_open(bytes, size, header, &error);
        bool sound = dex && visit->function(visit->context, dex, &error) ? check_sums(name, dex)
                                                                         : complain(name, error);
        header = sound ? shake_dex_next(dex) : 0;
        shake_dex_close(dex);
        if (!sound)
            return false;
    } while (header);
    return true;
}

/* Maps a regular file, which spares reading the rest of a large archive. */
static GBytes *load(const char *path)
{
    g_autoptr(GError) error = NULL;
    char *contents;
    gsize size;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &error);
        if (file)
            return g_mapped_file_get_bytes(file);
    } else if (g_file_get_contents(path, &contents, &size, &error)) {
        return g_bytes_new_take(contents, size);
    }
    message("%s", error->message);
    return NULL;
}

bool dex_input_visit(const char *path, dex_visitor *visit, void *context)
{
    g_autoptr(GBytes) file = load(path);
    if (!file)
        return false;
    gsize size;
    const void *bytes = g_bytes_get_data(file, &size);
    struct visit each = {visit, context};
    if (size >= 2 && memcmp(bytes, "PK", 2) == 0)
        return dex_archive_visit(path, visit_file, &each);
    return visit_file(&each, path, bytes, size);
}

struct shake_mapping *mapping_input_load(const char *path)
{
    g_autoptr(GBytes) file = load(path);
    if (!file)
        return NULL;
    gsize size;
    const char *text = g_bytes_get_data(file, &size);
    struct shake_format_error error;
    struct shake_mapping *mapping = shake_mapping_parse(text, size, &error);
    if (mapping && mapping->class_count == 0)
        message("%s names no class, so nothing will be restored", path);
    if (mapping)
        return mapping;

    size_t line = 1;
    for (size_t i = 0; i < error.offset; i++)
        line += text[i] == '\n';
    g_autofree char *position = g_strdup_printf("%s:%zu", path, line);
    complain(position, error);
    return NULL;
}
