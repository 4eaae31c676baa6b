/* One byte of notes for every 16 bytes of address space, for facts about a runtime's heap blocks.
 * It takes no lock, and only the pages that are written take memory. A note is found only through a
 * pointer with the tag that it was set with, since one with another tag may fault when it is used.
 */
#pragma once

#include "processor.h"
#include "unwind/base/pages.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SHADOW_GRANULE_BITS = 4,
    SHADOW_REGION_BITS = 30, /* a gigabyte of heap reserves 64 MiB */
    SHADOW_TAG_SHIFT = 56,
    SHADOW_REGIONS = 1 << (USER_ADDRESS_BITS - SHADOW_REGION_BITS),
    SHADOW_REGION_NOTES = 1 << (SHADOW_REGION_BITS - SHADOW_GRANULE_BITS),
};

/* A map is large and must start zeroed, so give it static storage. */
struct shadow_map {
    uint8_t *_Atomic regions[SHADOW_REGIONS];
};

/* Then a region's notes are followed by their tags. */
static inline bool shadow_map_keeps_tags(void)
{
    return data_address_of(UINTPTR_MAX) != UINTPTR_MAX;
}

/* The note is lost if there is no memory for it. */
void shadow_map_set(struct shadow_map *map, uintptr_t pointer, uint8_t note);

/* The last note for any `pointer`, or 0. */
static inline uint8_t shadow_map_get(const struct shadow_map *map, uintptr_t pointer)
{
    uintptr_t address = data_address_of(pointer);
    if (address >> USER_ADDRESS_BITS)
        return 0;
    const uint8_t *notes = map->regions[address >> SHADOW_REGION_BITS];
    size_t index = (address >> SHADOW_GRANULE_BITS) % SHADOW_REGION_NOTES;
    if (!notes || (shadow_map_keeps_tags() &&
                   notes[SHADOW_REGION_NOTES + index] != pointer >> SHADOW_TAG_SHIFT))
        return 0;
    return notes[index];
}
