/* A bounded reader of bytes. After a read past the end it gives zeros, and stays failed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct cursor {
    const uint8_t *at, *end;
    bool failed;
};

static inline struct cursor cursor_over(const void *bytes, size_t size)
{
    return (struct cursor){bytes, size ? (const uint8_t *)bytes + size : bytes, false};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline void cursor_fail(struct cursor *cursor)
{
    cursor->at = cursor->end;
    cursor->failed = true;
}

/* Passes over `size` bytes, and returns a cursor on them. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
    if (size > cursor_left(cursor))
        cursor_fail(cursor);
    if (cursor->failed)
        return *cursor;
    struct cursor part = cursor_over(cursor->at, size);
    cursor->at = part.end;
    return part;
}

/* Passes over `size` bytes, and returns them or null. */
static inline const uint8_t *cursor_bytes(struct cursor *cursor, uint64_t size)
{
    struct cursor part = cursor_take(cursor, size);
    return part.failed ? NULL : part.at;
}

/* What is left of `cursor` after `size` bytes. */
static inline struct cursor cursor_after(struct cursor cursor, uint64_t size)
{
    cursor_take(&cursor, size);
    return cursor;
}

/* A little-endian number of 1 to 8 bytes. */
static inline uint64_t cursor_unsigned(struct cursor *cursor, size_t size)
{
    uint64_t value = 0;
    const uint8_t *bytes = cursor_bytes(cursor, size);
    if (bytes)
        memcpy(&value, bytes, size);
    return value;
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    return (uint32_t)cursor_unsigned(cursor, 4);
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
    return (uint16_t)cursor_unsigned(cursor, 2);
}

static inline uint8_t cursor_byte(struct cursor *cursor)
{
    if (cursor->at != cursor->end)
        return *cursor->at++;
    cursor_fail(cursor);
    return 0;
}

static inline uint64_t sign_extend(uint64_t value, size_t bits)
{
    uint64_t sign = (uint64_t)1 << (bits - 1);
    return bits < 64 ? (value ^ sign) - sign : value;
}

/* Fails if the number goes on for more bytes than `bits` need. */
static inline uint64_t cursor_leb_of(struct cursor *cursor, size_t bits, bool is_signed)
{
    uint64_t value = 0;
    for (size_t shift = 0; shift < bits; shift += 7) {
        uint8_t byte = cursor_byte(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return is_signed && shift + 7 < 64 ? sign_extend(value, shift + 7) : value;
    }
    cursor_fail(cursor);
    return 0;
}

static inline uint64_t cursor_leb(struct cursor *cursor, bool is_signed)
{
    return cursor_leb_of(cursor, 64, is_signed);
}

static inline uint32_t cursor_uleb32(struct cursor *cursor)
{
    return (uint32_t)cursor_leb_of(cursor, 32, false);
}

static inline int32_t cursor_sleb32(struct cursor *cursor)
{
    return (int32_t)cursor_leb_of(cursor, 32, true);
}

/* Passes over the bytes before `delimiter` and that byte itself, and returns a cursor on the
 * former. Fails if there is no such byte. */
static inline struct cursor cursor_until(struct cursor *cursor, uint8_t delimiter)
{
    const uint8_t *found =
        cursor_left(cursor) ? memchr(cursor->at, delimiter, cursor_left(cursor)) : NULL;
    struct cursor part = cursor_take(cursor, found ? (size_t)(found - cursor->at) : UINT64_MAX);
    cursor_byte(cursor);
    return part;
}

/* Passes over a DWARF length and that many bytes, and returns a cursor on the latter. The length's
 * form also tells the size of the offsets among them. */
static inline struct cursor cursor_take_dwarf_unit(struct cursor *cursor, size_t *offset_size)
{
    uint64_t length = cursor_u32(cursor);
    bool is_64_bit = length == UINT32_MAX;
    *offset_size = is_64_bit ? sizeof(uint64_t) : sizeof(uint32_t);
    return cursor_take(cursor, is_64_bit ? cursor_unsigned(cursor, sizeof length) : length);
}
