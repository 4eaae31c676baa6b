/* One method's register map: the plain formats, and look-up. */
#include "register_map_format.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static bool check_plain_entries(const struct shake_register_map *map, struct cursor *cursor,
                                struct shake_format_error *error)
{
    int64_t last = -1;
    for (size_t i = 0; i < map->count; i++) {
        const uint8_t *start = cursor->at;
        const uint8_t *entry = cursor_bytes(cursor, register_map_entry_bytes(map));
        if (!entry)
            return register_map_refuse(map, error, start, "a register map is cut short");
        if (register_map_address(map, entry) <= last)
            return register_map_refuse(map, error, start,
                                       "the addresses of a register map do not rise");
        last = register_map_address(map, entry);
    }
    return true;
}

bool register_map_read(struct shake_register_map *map, struct cursor *cursor,
                       struct shake_format_error *error)
{
    *map = (struct shake_register_map){.bytes = cursor->at};
    uint8_t format = cursor_byte(cursor);
    if (format != SHAKE_REGISTER_MAP_NONE) {
        map->width = cursor_byte(cursor);
        map->count = cursor_u16(cursor);
        map->address_bytes = format == SHAKE_REGISTER_MAP_COMPACT16 ? 2 : 1;
    }
    if (cursor->failed)
        return refuse(error, 0, "a register map is cut short");
    if (format < SHAKE_REGISTER_MAP_NONE || format > SHAKE_REGISTER_MAP_DIFFERENTIAL)
        return refuse(error, 0, "a register map has an unknown format");

    bool sound = format == SHAKE_REGISTER_MAP_DIFFERENTIAL
                     ? differential_decode(map, cursor, NULL, error)
                     : check_plain_entries(map, cursor, error);
    map->size = (uint32_t)(cursor->at - map->bytes);
    return sound;
}

struct shake_register_map *shake_register_map_decode(const void *bytes, size_t size,
                                                     struct shake_format_error *error)
{
    struct cursor cursor = cursor_over(bytes, size);
    struct shake_register_map *map = malloc(sizeof *map);
    if (map ? register_map_read(map, &cursor, error) : refuse(error, 0, OUT_OF_MEMORY))
        return map;
    free(map);
    return NULL;
}

uint8_t *register_map_put_entry(const struct shake_register_map *map, uint8_t *entry,
                                uint32_t address, const uint8_t *vector)
{
    for (size_t i = 0; i < map->address_bytes; i++)
        *entry++ = (uint8_t)(address >> 8 * i);
    return map->width ? mempcpy(entry, vector, map->width) : entry;
}

static bool check_encodable(enum shake_register_map_format format, size_t width, size_t count,
                            const uint16_t *addresses, struct shake_format_error *error)
{
    if (format < SHAKE_REGISTER_MAP_NONE || format > SHAKE_REGISTER_MAP_COMPACT16)
        return refuse(error, 0, "entries cannot be encoded in this format");
    if (width > MAP_MAX_WIDTH || count > (format == SHAKE_REGISTER_MAP_NONE ? 0 : MAP_MAX_ENTRIES))
        return refuse(error, 0, "there are too many registers or entries for the format");
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && addresses[i] <= addresses[i - 1])
            return refuse(error, i, "the addresses of a register map do not rise");
        if (format == SHAKE_REGISTER_MAP_COMPACT8 && addresses[i] > UINT8_MAX)
            return refuse(error, i, "an address does not fit its register map's format");
    }
    return true;
}

struct shake_register_map *shake_register_map_encode(enum shake_register_map_format format,
                                                     size_t width, size_t count,
                                                     const uint16_t *addresses,
                                                     const uint8_t *vectors,
                                                     struct shake_format_error *error)
{
    if (!check_encodable(format, width, count, addresses, error))
        return NULL;
    uint8_t address_bytes = format == SHAKE_REGISTER_MAP_COMPACT16 ? 2 : 1;
    size_t size = MAP_HEADER_BYTES + count * (address_bytes + width);
    struct shake_register_map *map = malloc(sizeof *map);
    uint8_t *bytes = malloc(size);
    if (!map || !bytes) {
        free(bytes);
        free(map);
        refuse(error, 0, OUT_OF_MEMORY);
        return NULL;
    }

    bool none = format == SHAKE_REGISTER_MAP_NONE;
    *map = (struct shake_register_map){.bytes = bytes,
                                       .owned = bytes,
                                       .size = none ? 1 : (uint32_t)size,
                                       .count = (uint16_t)count,
                                       .width = none ? 0 : (uint8_t)width,
                                       .address_bytes = address_bytes};
    bytes[0] = (uint8_t)format;
    bytes[1] = map->width;
    store_u16(bytes + 2, count);
    uint8_t *entry = bytes + MAP_HEADER_BYTES;
    for (size_t i = 0; i < count; i++)
        entry =
            register_map_put_entry(map, entry, addresses[i], width ? vectors + i * width : NULL);
    return map;
}

bool shake_register_map_compress(struct shake_register_map *map)
{
    size_t size;
    if (shake_register_map_format(map) == SHAKE_REGISTER_MAP_DIFFERENTIAL)
        return false;
    uint8_t *bytes = differential_encode(map, &size);
    if (!bytes)
        return false;
    free(map->owned);
    map->bytes = map->owned = bytes;
    map->size = (uint32_t)size;
    return true;
}

void register_map_clear(struct shake_register_map *map)
{
    free(map->expansion);
    free(map->owned);
}

void shake_register_map_free(struct shake_register_map *map)
{
    if (map)
        register_map_clear(map);
    free(map);
}

const void *shake_register_map_bytes(const struct shake_register_map *map, size_t *size)
{
    *size = map->size;
    return map->bytes;
}

enum shake_register_map_format shake_register_map_format(const struct shake_register_map *map)
{
    return map->bytes[0];
}

size_t shake_register_map_width(const struct shake_register_map *map)
{
    return map->width;
}

size_t shake_register_map_count(const struct shake_register_map *map)
{
    return map->count;
}

size_t shake_register_map_plain_size(const struct shake_register_map *map)
{
    if (shake_register_map_format(map) == SHAKE_REGISTER_MAP_NONE)
        return map->size;
    return MAP_HEADER_BYTES + map->count * register_map_entry_bytes(map);
}

/* Threads that arrive together each expand the map, and all use the result of the first. */
static const uint8_t *expand(const struct shake_register_map *map)
{
    uint8_t *entries = malloc(map->count * register_map_entry_bytes(map));
    if (!entries)
        return NULL;
    struct shake_register_map shape = {
        .bytes = map->bytes, .count = map->count, .width = map->width};
    struct cursor cursor = cursor_after(cursor_over(map->bytes, map->size), MAP_HEADER_BYTES);
    differential_decode(&shape, &cursor, entries, NULL);

    uint8_t *first = NULL;
    struct shake_register_map *shared = (struct shake_register_map *)map;
    if (atomic_compare_exchange_strong(&shared->expansion, &first, entries))
        return entries;
    free(entries);
    return first;
}

static const uint8_t *plain_entries(const struct shake_register_map *map)
{
    if (map->count == 0)
        return NULL;
    if (shake_register_map_format(map) != SHAKE_REGISTER_MAP_DIFFERENTIAL)
        return map->bytes + MAP_HEADER_BYTES;
    const uint8_t *entries = map->expansion;
    return entries ? entries : expand(map);
}

const uint8_t *shake_register_map_find(const struct shake_register_map *map, uint32_t address)
{
    const uint8_t *entries = plain_entries(map);
    size_t low = 0, high = entries ? map->count : 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const uint8_t *entry = entries + middle * register_map_entry_bytes(map);
        uint32_t found = register_map_address(map, entry);
        if (found == address)
            return entry + map->address_bytes;
        if (found < address)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const uint8_t *shake_register_map_entry(const struct shake_register_map *map, size_t index,
                                        uint32_t *address)
{
    const uint8_t *entries = index < map->count ? plain_entries(map) : NULL;
    if (!entries)
        return NULL;
    const uint8_t *entry = entries + index * register_map_entry_bytes(map);
    *address = register_map_address(map, entry);
    return entry + map->address_bytes;
}

bool shake_register_map_equal(const struct shake_register_map *a,
                              const struct shake_register_map *b)
{
    if (a->count != b->count || a->width != b->width)
        return false;
    for (size_t i = 0; i < a->count; i++) {
        uint32_t a_address, b_address;
        const uint8_t *a_vector = shake_register_map_entry(a, i, &a_address);
        const uint8_t *b_vector = shake_register_map_entry(b, i, &b_address);
        if (!a_vector || !b_vector || a_address != b_address ||
            memcmp(a_vector, b_vector, a->width) != 0)
            return false;
    }
    return true;
}
