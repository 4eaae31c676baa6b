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

/* A little-endian number of 1 to 8 bytes. */
static inline uint64_t cursor_unsigned(struct cursor *cursor, size_t size)
{
    uint64_t value = 0;
    struct cursor bytes = cursor_take(cursor, size);
    if (bytes.at && !bytes.failed)
        memcpy(&value, bytes.at, size);
    return value;
}

static inline uint8_t cursor_byte(struct cursor *cursor)
{
    return (uint8_t)cursor_unsigned(cursor, 1);
}

static inline uint64_t sign_extend(uint64_t value, size_t bits)
{
    uint64_t sign = (uint64_t)1 << (bits - 1);
    return bits < 64 ? (value ^ sign) - sign : value;
}

static inline uint64_t cursor_leb(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (size_t shift = 0; shift < 64; shift += 7) {
        uint8_t byte = cursor_byte(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return is_signed && shift + 7 < 64 ? sign_extend(value, shift + 7) : value;
    }
    cursor_fail(cursor);
    return 0;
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
