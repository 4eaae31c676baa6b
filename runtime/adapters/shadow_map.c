/* Maps a region of notes when the first one is written. */
#include "shadow_map.h"

#include "unwind/base/memory.h"

void shadow_map_set(struct shadow_map *map, uintptr_t address, uint8_t note)
{
    if (address >> USER_ADDRESS_BITS)
        return;
    uint8_t *_Atomic *region = &map->regions[address >> SHADOW_REGION_BITS];
    uint8_t *notes = *region;
    if (!notes) {
        uint8_t *fresh = memory_map(SHADOW_REGION_NOTES);
        if (!fresh)
            return;
        if (atomic_compare_exchange_strong(region, &notes, fresh))
            notes = fresh;
        else
            memory_unmap(fresh, SHADOW_REGION_NOTES);
    }
    notes[(address >> SHADOW_GRANULE_BITS) % SHADOW_REGION_NOTES] = note;
}
