/* Register maps: for each point of a method where a collection can happen, which registers hold
 * references. The encoding is Dalvik's, and nothing here depends on DEX files.
 *
 * A vector has one bit for each register, and register 0 is bit 0 of byte 0. Functions that take a
 * const map or pool are thread-safe. Every `error` may be null. */
#ifndef STACKSHAKE_REGISTER_MAP_H
#define STACKSHAKE_REGISTER_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Why input was refused. This structure will not grow. */
struct shake_format_error {
    size_t offset;      /* in bytes, from the start of the input */
    const char *reason; /* static */
};

enum shake_register_map_format {
    SHAKE_REGISTER_MAP_NONE = 1,         /* the method has no map, as when it has no code */
    SHAKE_REGISTER_MAP_COMPACT8 = 2,     /* every address is below 256 */
    SHAKE_REGISTER_MAP_COMPACT16 = 3,    /* every address is below 65,536 */
    SHAKE_REGISTER_MAP_DIFFERENTIAL = 4, /* each entry is stored as its change from the last */
};

struct shake_register_map;

/* Makes a map in any format but the differential one, from `count` rising addresses and as many
 * vectors of `width` bytes, which it copies. There can be 65,535 entries of 255 bytes. The offset
 * in `error` counts entries. */
struct shake_register_map *shake_register_map_encode(enum shake_register_map_format format,
                                                     size_t width, size_t count,
                                                     const uint16_t *addresses,
                                                     const uint8_t *vectors,
                                                     struct shake_format_error *error);

/* Changes the map to the differential format if that is possible and smaller, and says whether it
 * did. */
bool shake_register_map_compress(struct shake_register_map *map);

/* Verifies the encoded map that starts at `bytes`, which must outlive the result. Other bytes may
 * follow it. */
struct shake_register_map *shake_register_map_decode(const void *bytes, size_t size,
                                                     struct shake_format_error *error);

void shake_register_map_free(struct shake_register_map *map);

/* The encoded form. */
const void *shake_register_map_bytes(const struct shake_register_map *map, size_t *size);

enum shake_register_map_format shake_register_map_format(const struct shake_register_map *map);
size_t shake_register_map_width(const struct shake_register_map *map);
size_t shake_register_map_count(const struct shake_register_map *map);

/* The size that the map has when it is not compressed. */
size_t shake_register_map_plain_size(const struct shake_register_map *map);

/* The vector at `address`, or null if that is no GC point. It lives as long as the map.
 *
 * The first use of a differential map expands it with malloc, and gives null if that fails. After
 * that, a look-up is a binary search. It never takes a lock. */
const uint8_t *shake_register_map_find(const struct shake_register_map *map, uint32_t address);

/* The vector and the address of entry `index`, or null past the last one. Expands as above. */
const uint8_t *shake_register_map_entry(const struct shake_register_map *map, size_t index,
                                        uint32_t *address);

/* Whether two maps have the same entries, whatever their formats. Expands as above. */
bool shake_register_map_equal(const struct shake_register_map *a,
                              const struct shake_register_map *b);

/* The maps of many classes, laid out as in the register-map chunk of an .odex file. */
struct shake_register_pool;

/* As a method count: the class has no place in the pool. */
#define SHAKE_REGISTER_POOL_ABSENT UINT32_MAX

/* Makes a pool of copies of `maps`, which lists the methods of class 0, then of class 1, and so on.
 * A null map is stored as SHAKE_REGISTER_MAP_NONE. A class can have 65,535 methods. */
struct shake_register_pool *shake_register_pool_encode(size_t classes,
                                                       const uint32_t *method_counts,
                                                       struct shake_register_map *const *maps,
                                                       struct shake_format_error *error);

/* Verifies a pool and all its maps. `bytes` must outlive the result. */
struct shake_register_pool *shake_register_pool_decode(const void *bytes, size_t size,
                                                       struct shake_format_error *error);

void shake_register_pool_free(struct shake_register_pool *pool);

const void *shake_register_pool_bytes(const struct shake_register_pool *pool, size_t *size);

/* The map of a class's method, or null if the pool has no such class or method. The pool
 * owns it. */
const struct shake_register_map *shake_register_pool_find(const struct shake_register_pool *pool,
                                                          size_t class_index, size_t method_index);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
