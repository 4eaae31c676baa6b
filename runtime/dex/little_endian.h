/* Numbers at places that are known to be in bounds. cursor.h reads the others. */
#pragma once

#include <stddef.h>
#include <stdint.h>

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
