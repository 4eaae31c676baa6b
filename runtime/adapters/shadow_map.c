/* Maps a region of notes when the first one is written. */
#include "shadow_map.h"

#include "unwind/base/memory.h"

void shadow_map_set(struct shadow_map *map, uintptr_t pointer, uint8_t note)
{
    uintptr_t address = data_address_of(pointer);
    if (address >> USER_ADDRESS_BITS)
        return;
    uint8_t *_Atomic *region = &map->regions[address >> SHADOW_REGION_BITS];
    uint8_t *notes = *region;
    if (!notes) {
        size_t size = (size_t)SHADOW_REGION_NOTES << shadow_map_keeps_tags();
        uint8_t *fresh = memory_map(size);
        if (!fresh)
            return;
        if (atomic_compare_exchange_strong(region, &notes, fresh))
            notes = fresh;
        else
            memory_unmap(fresh, size);
    }
    size_t index = (address >> SHADOW_GRANULE_BITS) % SHADOW_REGION_NOTES;
    notes[index] = note;
    /* Without tags, their pages are never written. */
    uint8_t tag = (uint8_t)(pointer >> SHADOW_TAG_SHIFT);
    if (shadow_map_keeps_tags() && notes[SHADOW_REGION_NOTES + index] != tag)
        notes[SHADOW_REGION_NOTES + index] = tag;
}
