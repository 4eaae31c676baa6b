/* The differential format: the first entry, then a key byte for each change. docs/dex.md has the
 * layout. */
#include "register_map_format.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_WIDE_ADDRESSES = 0x80, /* beside the first address: the plain form is Compact16 */
    KEY_STEP = 0x07,             /* the step less one; all ones when it follows as a number */
    KEY_COUNTED = 0x08,          /* the high half is a count of flips, not the one register */
    KEY_HIGH_SHIFT = 4,
    WHOLE_VECTOR = 15, /* as that count */
    KEY_REGISTERS = 16,
    MAX_ULEB_BYTES = 5,
};

struct flips {
    size_t count; /* stops at WHOLE_VECTOR */
    size_t listed_bytes;
    uint32_t registers[WHOLE_VECTOR];
};

static uint8_t *put_uleb(uint8_t *out, size_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static struct flips find_flips(const uint8_t *before, const uint8_t *after, size_t width)
{
    struct flips flips = {0};
    for (uint32_t byte = 0; byte < width; byte++) {
        unsigned changed = before[byte] ^ after[byte];
        for (; changed && flips.count < WHOLE_VECTOR; changed &= changed - 1) {
            uint32_t number = 8 * byte + (uint32_t)__builtin_ctz(changed);
            flips.registers[flips.count++] = number;
            flips.listed_bytes += number < 0x80 ? 1 : 2;
        }
    }
    return flips;
}

static uint8_t *put_change(uint8_t *out, uint32_t step, const uint8_t *before, const uint8_t *after,
                           size_t width)
{
    uint8_t *key = out++;
    *key = step <= KEY_STEP ? (uint8_t)(step - 1) : KEY_STEP;
    if (*key == KEY_STEP)
        out = put_uleb(out, step);

    struct flips flips = find_flips(before, after, width);
    if (flips.count == 1 && flips.registers[0] < KEY_REGISTERS) {
        *key |= (uint8_t)(flips.registers[0] << KEY_HIGH_SHIFT);
    } else if (flips.count == 0 || (flips.count < WHOLE_VECTOR && flips.listed_bytes < width)) {
        *key |= (uint8_t)(KEY_COUNTED | flips.count << KEY_HIGH_SHIFT);
        for (size_t i = 0; i < flips.count; i++)
            out = put_uleb(out, flips.registers[i]);
    } else {
        *key |= KEY_COUNTED | WHOLE_VECTOR << KEY_HIGH_SHIFT;
        out = mempcpy(out, after, width);
    }
    return out;
}

static uint8_t *put_body(const struct shake_register_map *plain, uint8_t *out)
{
    const uint8_t *entry = plain->bytes + MAP_HEADER_BYTES;
    *out++ = entry[0] | (plain->address_bytes == 2 ? FIRST_WIDE_ADDRESSES : 0);
    out = mempcpy(out, entry + plain->address_bytes, plain->width);
    for (size_t i = 1; i < plain->count; i++) {
        const uint8_t *next = entry + register_map_entry_bytes(plain);
        uint32_t step = register_map_address(plain, next) - register_map_address(plain, entry);
        out = put_change(out, step, entry + plain->address_bytes, next + plain->address_bytes,
                         plain->width);
        entry = next;
    }
    return out;
}

uint8_t *differential_encode(const struct shake_register_map *plain, size_t *size)
{
    if (plain->count < 2 ||
        register_map_address(plain, plain->bytes + MAP_HEADER_BYTES) >= FIRST_WIDE_ADDRESSES)
        return NULL;
    size_t largest_change = 1 + MAX_ULEB_BYTES + (size_t)plain->width;
    uint8_t *bytes = malloc(MAP_HEADER_BYTES + MAX_ULEB_BYTES + plain->count * largest_change);
    if (!bytes)
        return NULL;

    /* The body's length precedes it, so it is written further on and then moved into place. */
    uint8_t *body = bytes + MAP_HEADER_BYTES + MAX_ULEB_BYTES;
    size_t body_size = (size_t)(put_body(plain, body) - body);
    memcpy(bytes, plain->bytes, MAP_HEADER_BYTES);
    bytes[0] = SHAKE_REGISTER_MAP_DIFFERENTIAL;
    uint8_t *at = put_uleb(bytes + MAP_HEADER_BYTES, body_size);
    memmove(at, body, body_size);
    *size = (size_t)(at - bytes) + body_size;

    uint8_t *fitted = *size < plain->size ? realloc(bytes, *size) : NULL;
    if (!fitted)
        free(bytes);
    return fitted;
}

static bool flip(uint8_t *vector, size_t width, uint32_t number)
{
    if (number >= 8 * width)
        return false;
    vector[number / 8] ^= (uint8_t)(1 << number % 8);
    return true;
}

static bool read_vector(struct cursor *body, uint8_t *vector, size_t width)
{
    const uint8_t *bytes = cursor_bytes(body, width);
    if (bytes)
        memcpy(vector, bytes, width);
    return !body->failed;
}

static bool read_change(struct cursor *body, uint64_t *address, uint8_t *vector, size_t width)
{
    uint8_t key = cursor_byte(body);
    uint32_t step = (key & KEY_STEP) == KEY_STEP ? cursor_uleb32(body) : (key & KEY_STEP) + 1U;
    uint32_t high = key >> KEY_HIGH_SHIFT;
    *address += step;
    if (step == 0 || body->failed)
        return false;
    if (!(key & KEY_COUNTED))
        return flip(vector, width, high);
    if (high == WHOLE_VECTOR)
        return read_vector(body, vector, width);
    for (uint32_t i = 0; i < high; i++)
        if (!flip(vector, width, cursor_uleb32(body)))
            return false;
    return !body->failed;
}

bool differential_decode(struct shake_register_map *map, struct cursor *cursor, uint8_t *entries,
                         struct shake_format_error *error)
{
    const uint8_t *start = cursor->at;
    struct cursor body = cursor_take(cursor, cursor_uleb32(cursor));
    if (body.failed)
        return register_map_refuse(map, error, start, "a register map is cut short");

    uint8_t vector[MAP_MAX_WIDTH];
    uint8_t first = cursor_byte(&body);
    uint64_t address = first & (FIRST_WIDE_ADDRESSES - 1);
    map->address_bytes = first & FIRST_WIDE_ADDRESSES ? 2 : 1;
    if (map->count == 0 || !read_vector(&body, vector, map->width))
        return register_map_refuse(map, error, start,
                                   "a differential register map has no first entry");

    for (size_t i = 0; i < map->count; i++) {
        const uint8_t *change = body.at;
        if (i > 0 && !read_change(&body, &address, vector, map->width))
            return register_map_refuse(map, error, change,
                                       "an entry of a differential register map is damaged");
        if (address >> 8 * map->address_bytes)
            return register_map_refuse(map, error, change,
                                       "an address does not fit its register map's format");
        if (entries)
            entries = register_map_put_entry(map, entries, (uint32_t)address, vector);
    }
    return body.at == body.end ||
           register_map_refuse(map, error, body.at, "a register map has bytes left over");
}
