/* Reads the header of a DEX file, and of the .odex file or version 041 container around it. */
#include "dex_file.h"
#include "dex_layout.h"

#include <string.h>

enum {
    MAGIC_BYTES = 4,
    LITTLE_ENDIAN_TAG = 0x12345678,
    CHUNK_REGISTER_MAPS = 0x524d4150, /* RMAP */
    CHUNK_END = 0x41454e44,           /* AEND */
    CHUNK_ALIGNMENT = 8,
};

static bool has_magic(const uint8_t *bytes, size_t size, const char *magic)
{
    return size >= MAGIC_BYTES && memcmp(bytes, magic, MAGIC_BYTES) == 0;
}

static bool read_odex_span(const uint8_t *file, size_t size, size_t field, struct dex_span *span,
                           struct shake_format_error *error)
{
    *span = (struct dex_span){load_u32(file + field), load_u32(file + field + 4)};
    if (span->offset > size || span->size > size - span->offset)
        return refuse(error, field, "a part of the .odex file lies past its end");
    return span->offset % 4 == 0 || refuse(error, field, "a part of the .odex file is misaligned");
}

static bool find_stored_pool(struct shake_dex *dex, struct dex_span chunks,
                             struct shake_format_error *error)
{
    struct cursor cursor = cursor_over(dex->file + chunks.offset, chunks.size);
    while (cursor_left(&cursor)) {
        const uint8_t *start = cursor.at;
        uint32_t tag = cursor_u32(&cursor);
        size_t size = cursor_u32(&cursor);
        if (tag == CHUNK_END)
            break;
        const uint8_t *payload = cursor_bytes(&cursor, size);
        if (!payload)
            return dex_refuse_at(dex, error, start,
                                 "an .odex chunk runs past the end of the chunks");
        if (tag == CHUNK_REGISTER_MAPS)
            dex->odex_pool = (struct dex_span){(size_t)(payload - dex->file), size};
        cursor_take(&cursor, -size % CHUNK_ALIGNMENT);
    }
    return true;
}

static bool read_odex(struct shake_dex *dex, struct shake_format_error *error)
{
    struct dex_span inner, dependencies, chunks;
    if (dex->size < ODEX_HEADER_BYTES)
        return refuse(error, dex->size, "the file ends inside its header");
    if (memcmp(dex->file + HEADER_VERSION, "036", 4) != 0)
        return refuse(error, HEADER_VERSION, "the .odex version is not 036");
    if (!read_odex_span(dex->file, dex->size, ODEX_DEX_OFFSET, &inner, error) ||
        !read_odex_span(dex->file, dex->size, ODEX_DEPENDENCIES_OFFSET, &dependencies, error) ||
        !read_odex_span(dex->file, dex->size, ODEX_CHUNKS_OFFSET, &chunks, error))
        return false;
    if (dependencies.offset > chunks.offset)
        return refuse(error, ODEX_DEPENDENCIES_OFFSET, "the .odex parts are out of order");

    dex->is_odex = true;
    dex->base = dex->file + inner.offset;
    dex->size = inner.size;
    dex->odex_tail.offset = dependencies.offset;
    dex->odex_tail.size = chunks.offset + chunks.size - dependencies.offset;
    return find_stored_pool(dex, chunks, error);
}

static bool check_identity(const struct shake_dex *dex, size_t at, struct shake_format_error *error)
{
    if (at > dex->size || at % 4 != 0 || !has_magic(dex->base + at, dex->size - at, "dex\n"))
        return dex_refuse(dex, error, at, "this is not a DEX file");
    if (dex->size - at < HEADER_BYTES)
        return dex_refuse(dex, error, dex->size, "the file ends inside its header");

    const uint8_t *version = dex->base + at + HEADER_VERSION;
    if (memcmp(version, "035", 4) < 0 || memcmp(version, "041", 4) > 0 || version[3] != 0)
        return dex_refuse_at(dex, error, version, "the DEX version is not from 035 to 041");
    if (load_u32(dex->base + at + HEADER_ENDIAN_TAG) != LITTLE_ENDIAN_TAG)
        return dex_refuse(dex, error, at + HEADER_ENDIAN_TAG, "the byte order tag is wrong");
    return true;
}

/* In a container, offsets count from its start and may reach any part of it. */
static bool read_extent(struct shake_dex *dex, size_t at, struct shake_format_error *error)
{
    const uint8_t *header = dex->base + at;
    size_t own_size = load_u32(header + HEADER_FILE_SIZE);
    size_t header_size = load_u32(header + HEADER_OWN_SIZE);
    if (own_size > dex->size - at)
        return dex_refuse(dex, error, dex->size, "the file is shorter than its header says");
    if (header_size < HEADER_BYTES || header_size > own_size)
        return dex_refuse(dex, error, at + HEADER_OWN_SIZE, "the header's sizes are impossible");
    dex->own = (struct dex_span){(size_t)(header - dex->file), own_size};

    size_t end = at + own_size;
    if (header_size >= HEADER_CONTAINER_BYTES && memcmp(header + HEADER_VERSION, "041", 4) == 0) {
        size_t container_size = load_u32(header + HEADER_CONTAINER_SIZE);
        if (container_size > dex->size)
            return dex_refuse(dex, error, dex->size, "the file is shorter than its header says");
        if (container_size < end || load_u32(header + HEADER_CONTAINER_OFFSET) != at)
            return dex_refuse(dex, error, at + HEADER_CONTAINER_SIZE,
                              "the header does not fit its container");
        dex->next_header = end < container_size ? end : 0;
        end = container_size;
    }
    dex->size = end;
    return true;
}

static bool read_tables(struct shake_dex *dex, size_t at, struct shake_format_error *error)
{
    struct dex_table *tables[] = {&dex->strings, &dex->types,      &dex->protos,
                                  &dex->fields,  &dex->method_ids, &dex->classes};
    static const size_t entry_bytes[] = {STRING_ID_BYTES, TYPE_ID_BYTES, PROTO_BYTES,
                                         MEMBER_BYTES,    MEMBER_BYTES,  CLASS_BYTES};
    struct cursor header = dex_cursor(dex, at + HEADER_TABLES);
    for (size_t i = 0; i < sizeof entry_bytes / sizeof *entry_bytes; i++) {
        const uint8_t *field = header.at;
        tables[i]->count = cursor_u32(&header);
        struct cursor table = dex_cursor(dex, cursor_u32(&header));
        tables[i]->entries = cursor_bytes(&table, tables[i]->count * entry_bytes[i]);
        if (table.failed)
            return dex_refuse_at(dex, error, field, "a table lies past the end of the file");
    }
    return true;
}

bool dex_read_header(struct shake_dex *dex, const void *bytes, size_t size, size_t header_offset,
                     struct shake_format_error *error)
{
    *dex = (struct shake_dex){.file = bytes, .base = bytes, .size = size};
    if ((uintptr_t)bytes % 4 != 0)
        return refuse(error, 0, "the file is not 4-byte aligned in memory");
    if (has_magic(bytes, size, "dey\n") && !read_odex(dex, error))
        return false;
    return check_identity(dex, header_offset, error) && read_extent(dex, header_offset, error) &&
           read_tables(dex, header_offset, error);
}

size_t shake_dex_next(const struct shake_dex *dex)
{
    return dex->next_header;
}
