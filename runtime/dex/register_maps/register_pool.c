/* The register maps of many classes: a table of offsets, then each class's count and maps. */
#include "register_map_format.h"

#include <stdlib.h>
#include <string.h>

enum {
    OFFSET_BYTES = 4,
    CLASS_ALIGNMENT = 4,
    CLASS_HEADER_BYTES = 4, /* the method count, and two zero bytes */
};

struct shake_register_pool {
    const uint8_t *bytes;
    uint8_t *owned;
    size_t size;
    size_t class_count;
    size_t *first_map; /* of each class, and then the number of maps */
    struct shake_register_map *maps;
    size_t maps_read;
};

/* Where the table has a class's offset. */
static size_t slot_of(size_t class_index)
{
    return OFFSET_BYTES * (1 + class_index);
}

static struct cursor cursor_at(const struct shake_register_pool *pool, size_t offset)
{
    return cursor_after(cursor_over(pool->bytes, pool->size), offset);
}

static bool count_maps(struct shake_register_pool *pool, struct shake_format_error *error)
{
    size_t table_end = slot_of(pool->class_count), total = 0;
    for (size_t i = 0; i < pool->class_count; i++) {
        size_t offset = load_u32(pool->bytes + slot_of(i));
        if (offset) {
            struct cursor cursor = cursor_at(pool, offset);
            bool placed = offset >= table_end && offset % CLASS_ALIGNMENT == 0;
            total += (uint16_t)cursor_u32(&cursor);
            if (!placed || cursor.failed || total > pool->size)
                return refuse(error, slot_of(i), "a class's maps are out of place");
        }
        pool->first_map[i + 1] = total;
    }
    return true;
}

static bool read_maps(struct shake_register_pool *pool, struct shake_format_error *error)
{
    size_t bytes_read = 0;
    for (size_t i = 0; i < pool->class_count; i++) {
        size_t offset = load_u32(pool->bytes + slot_of(i));
        struct cursor cursor = cursor_at(pool, offset + CLASS_HEADER_BYTES);
        for (; pool->maps_read < pool->first_map[i + 1]; pool->maps_read++) {
            struct shake_register_map *map = &pool->maps[pool->maps_read];
            struct shake_format_error fault;
            if (!register_map_read(map, &cursor, &fault))
                return refuse(error, (size_t)(map->bytes - pool->bytes) + fault.offset,
                              fault.reason);
            bytes_read += map->size;
        }
        if (bytes_read > pool->size)
            return refuse(error, slot_of(i), "the maps of two classes overlap");
    }
    return true;
}

static bool read_pool(struct shake_register_pool *pool, struct shake_format_error *error)
{
    struct cursor cursor = cursor_at(pool, 0);
    pool->class_count = cursor_u32(&cursor);
    cursor_bytes(&cursor, OFFSET_BYTES * pool->class_count);
    if (cursor.failed)
        return refuse(error, 0, "the register-map pool ends inside its table of classes");

    pool->first_map = calloc(pool->class_count + 1, sizeof *pool->first_map);
    if (!pool->first_map)
        return refuse(error, 0, OUT_OF_MEMORY);
    if (!count_maps(pool, error))
        return false;
    pool->maps = calloc(pool->first_map[pool->class_count] + 1, sizeof *pool->maps);
    return pool->maps ? read_maps(pool, error) : refuse(error, 0, OUT_OF_MEMORY);
}

struct shake_register_pool *shake_register_pool_decode(const void *bytes, size_t size,
                                                       struct shake_format_error *error)
{
    struct shake_register_pool *pool = malloc(sizeof *pool);
    if (!pool) {
        refuse(error, 0, OUT_OF_MEMORY);
        return NULL;
    }
    *pool = (struct shake_register_pool){.bytes = bytes, .size = size};
    if (read_pool(pool, error))
        return pool;
    shake_register_pool_free(pool);
    return NULL;
}

/* Returns the pool's size, and writes it to zeroed bytes unless `out` is null. */
static size_t lay_out(uint8_t *out, size_t classes, const uint32_t *method_counts,
                      struct shake_register_map *const *maps)
{
    static const uint8_t none = SHAKE_REGISTER_MAP_NONE;
    size_t at = slot_of(classes);
    if (out)
        store_u32(out, classes);
    for (size_t i = 0; i < classes; i++) {
        if (method_counts[i] == SHAKE_REGISTER_POOL_ABSENT)
            continue;
        if (out) {
            store_u32(out + slot_of(i), at);
            store_u16(out + at, method_counts[i]);
        }
        at += CLASS_HEADER_BYTES;
        for (size_t method = 0; method < method_counts[i]; method++, maps++) {
            size_t size = *maps ? (*maps)->size : sizeof none;
            if (out)
                memcpy(out + at, *maps ? (*maps)->bytes : &none, size);
            at += size;
        }
        at += -at % CLASS_ALIGNMENT;
    }
    return at;
}

struct shake_register_pool *shake_register_pool_encode(size_t classes,
                                                       const uint32_t *method_counts,
                                                       struct shake_register_map *const *maps,
                                                       struct shake_format_error *error)
{
    for (size_t i = 0; i < classes; i++) {
        if (method_counts[i] > UINT16_MAX && method_counts[i] != SHAKE_REGISTER_POOL_ABSENT) {
            refuse(error, i, "a class has more than 65,535 methods");
            return NULL;
        }
    }
    size_t size = lay_out(NULL, classes, method_counts, maps);
    uint8_t *bytes = size <= UINT32_MAX ? calloc(size, 1) : NULL;
    if (!bytes) {
        refuse(error, 0, size <= UINT32_MAX ? OUT_OF_MEMORY : "the pool would exceed 4 GiB");
        return NULL;
    }
    lay_out(bytes, classes, method_counts, maps);
    struct shake_register_pool *pool = shake_register_pool_decode(bytes, size, error);
    if (pool)
        pool->owned = bytes;
    else
        free(bytes);
    return pool;
}

void shake_register_pool_free(struct shake_register_pool *pool)
{
    if (!pool)
        return;
    for (size_t i = 0; i < pool->maps_read; i++)
        register_map_clear(&pool->maps[i]);
    free(pool->maps);
    free(pool->first_map);
    free(pool->owned);
    free(pool);
}

const void *shake_register_pool_bytes(const struct shake_register_pool *pool, size_t *size)
{
    *size = pool->size;
    return pool->bytes;
}

const struct shake_register_map *shake_register_pool_find(const struct shake_register_pool *pool,
                                                          size_t class_index, size_t method_index)
{
    if (class_index >= pool->class_count ||
        method_index >= pool->first_map[class_index + 1] - pool->first_map[class_index])
        return NULL;
    return &pool->maps[pool->first_map[class_index] + method_index];
}
