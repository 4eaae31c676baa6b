/* The inside of a register map, for the codec and the pool. */
#pragma once

#include "runtime/dex/format_error.h"
#include "runtime/dex/little_endian.h"
#include "unwind/base/cursor.h"

enum {
    MAP_HEADER_BYTES = 4, /* the format, the width and the count */
    MAP_MAX_WIDTH = UINT8_MAX,
    MAP_MAX_ENTRIES = UINT16_MAX,
};

struct shake_register_map {
    const uint8_t *bytes; /* verified */
    uint8_t *owned;       /* `bytes` if the map frees them, else null */
    uint32_t size;
    uint16_t count;
    uint8_t width;
    uint8_t address_bytes;      /* in a plain entry */
    uint8_t *_Atomic expansion; /* the plain entries of a differential map, after its first use */
};

/* As refuse, for a place in the map's bytes. */
static inline bool register_map_refuse(const struct shake_register_map *map,
                                       struct shake_format_error *error, const uint8_t *at,
                                       const char *reason)
{
    return refuse(error, (size_t)(at - map->bytes), reason);
}

/* Verifies the map at the cursor and steps over it. `map` borrows the bytes. The offset in `error`
 * counts from the map's start. */
bool register_map_read(struct shake_register_map *map, struct cursor *cursor,
                       struct shake_format_error *error);

/* Frees what the map holds, but not the map. */
void register_map_clear(struct shake_register_map *map);

static inline size_t register_map_entry_bytes(const struct shake_register_map *map)
{
    return (size_t)map->address_bytes + map->width;
}

static inline uint32_t register_map_address(const struct shake_register_map *map,
                                            const uint8_t *entry)
{
    return map->address_bytes == 1 ? entry[0] : load_u16(entry);
}

/* Writes a plain entry, and returns its end. */
uint8_t *register_map_put_entry(const struct shake_register_map *map, uint8_t *entry,
                                uint32_t address, const uint8_t *vector);

/* Returns the differential form of a plain map, from malloc, or null unless it is smaller. */
uint8_t *differential_encode(const struct shake_register_map *plain, size_t *size);

/* Verifies the body at the cursor, given the bytes, width and count in `map`, and steps over it.
 * Sets map->address_bytes. Writes the plain entries unless `entries` is null. */
bool differential_decode(struct shake_register_map *map, struct cursor *cursor, uint8_t *entries,
                         struct shake_format_error *error);
