/* One byte of notes for every 16 bytes of address space, for facts about a runtime's heap blocks.
 * It takes no lock, and only the pages that are written take memory. */
#pragma once

#include "unwind/base/pages.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SHADOW_GRANULE_BITS = 4,
    SHADOW_REGION_BITS = 30, /* a gigabyte of heap reserves 64 MiB */
    SHADOW_REGIONS = 1 << (USER_ADDRESS_BITS - SHADOW_REGION_BITS),
    SHADOW_REGION_NOTES = 1 << (SHADOW_REGION_BITS - SHADOW_GRANULE_BITS),
};

/* A map is large and must start zeroed, so give it static storage. */
struct shadow_map {
    uint8_t *_Atomic regions[SHADOW_REGIONS];
};

/* The note is lost if there is no memory for it. */
void shadow_map_set(struct shadow_map *map, uintptr_t address, uint8_t note);

/* The last note for any `address`, or 0. */
static inline uint8_t shadow_map_get(const struct shadow_map *map, uintptr_t address)
{
    if (address >> USER_ADDRESS_BITS)
        return 0;
    const uint8_t *notes = map->regions[address >> SHADOW_REGION_BITS];
    return notes ? notes[(address >> SHADOW_GRANULE_BITS) % SHADOW_REGION_NOTES] : 0;
}
