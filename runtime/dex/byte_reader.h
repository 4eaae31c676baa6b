/* A bounded cursor over little-endian bytes. A read past the end gives 0 and sets `failed`, which
 * stays set, so a parser can check once after several reads. */
#pragma once

#include <stackshake/register_map.h>

#define OUT_OF_MEMORY "there is not enough memory"

struct byte_reader {
    const uint8_t *bytes;
    size_t at, end;
    bool failed;
};

/* Fills in `error`, which may be null. Returns false, for `return refuse(...)`. */
static inline bool refuse(struct shake_format_error *error, size_t offset, const char *reason)
{
    if (error)
        *error = (struct shake_format_error){offset, reason};
    return false;
}

static inline uint16_t load_u16(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

static inline uint32_t load_u32(const uint8_t *bytes)
{
    return load_u16(bytes) | (uint32_t)load_u16(bytes + 2) << 16;
}

static inline void store_u16(uint8_t *bytes, size_t value)
{
    bytes[0] = (uint8_t)value;
    bytes[1] = (uint8_t)(value >> 8);
}

static inline void store_u32(uint8_t *bytes, size_t value)
{
    store_u16(bytes, value);
    store_u16(bytes + 2, value >> 16);
}

/* Steps over `size` bytes and returns them, or null. */
static inline const uint8_t *read_bytes(struct byte_reader *reader, size_t size)
{
    if (reader->at > reader->end || size > reader->end - reader->at) {
        reader->failed = true;
        return NULL;
    }
    reader->at += size;
    return reader->bytes + reader->at - size;
}

static inline uint8_t read_u8(struct byte_reader *reader)
{
    const uint8_t *bytes = read_bytes(reader, 1);
    return bytes ? *bytes : 0;
}

static inline uint16_t read_u16(struct byte_reader *reader)
{
    const uint8_t *bytes = read_bytes(reader, 2);
    return bytes ? load_u16(bytes) : 0;
}

static inline uint32_t read_u32(struct byte_reader *reader)
{
    const uint8_t *bytes = read_bytes(reader, 4);
    return bytes ? load_u32(bytes) : 0;
}

/* DEX limits LEB128 numbers to 32 bits, and so to five bytes. */
static inline uint32_t read_uleb(struct byte_reader *reader)
{
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 32; shift += 7) {
        uint8_t byte = read_u8(reader);
        value |= (uint32_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return value;
    }
    reader->failed = true;
    return 0;
}

static inline int32_t read_sleb(struct byte_reader *reader)
{
    size_t start = reader->at;
    uint32_t value = read_uleb(reader);
    size_t bits = 7 * (reader->at - start);
    if (bits > 0 && bits < 32 && value >> (bits - 1))
        value |= UINT32_MAX << bits;
    return (int32_t)value;
}
