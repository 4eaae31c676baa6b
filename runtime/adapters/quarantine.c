/* A ring of freed blocks with two limits. */
#include "quarantine.h"

#include "adapter.h"
#include "guarded_pages.h"
#include "shadow_map.h"

#include <stdatomic.h>
#include <string.h>

enum {
    /* About the garbage of a few ordinary collection cycles. */
    MAX_BLOCKS = 1 << 16,
    MAX_BYTES = 16 << 20,
    MAX_BYTES_FOR_GOOD = 64 << 20,
    /* An entry has a block's size above its address, so that one exchange moves both. That leaves
     * no room for a tag, but an allocator that sets tags traps the use of a freed block itself. */
    SIZE_SHIFT = 48,
    SIZE_UNIT = 16,
    LARGEST_BLOCK = UINT16_MAX * SIZE_UNIT,
};

static _Atomic uint64_t ring[MAX_BLOCKS];
static _Atomic size_t newest, oldest, held_units;
static struct shadow_map held; /* true at the start of each block in the ring */

static void *block_of(uint64_t entry)
{
    return (void *)(entry & ((UINT64_C(1) << SIZE_SHIFT) - 1));
}

static void replace(size_t index, uint64_t entry, void (*release)(void *))
{
    held_units += entry >> SIZE_SHIFT;
    uint64_t old = atomic_exchange(&ring[index % MAX_BLOCKS], entry);
    held_units -= old >> SIZE_SHIFT;
    if (!old)
        return;
    shadow_map_set(&held, (uintptr_t)block_of(old), false);
    release(block_of(old));
}

bool quarantine_let_go(void *block, void (*release)(void *))
{
    if (!shadow_map_get(&held, (uintptr_t)block))
        return false;
    for (size_t index = 0; index < MAX_BLOCKS; index++)
        if (block_of(ring[index]) == block)
            replace(index, 0, release);
    return true;
}

void quarantine_add(void *block, size_t bytes, void (*release)(void *))
{
    if (guarded_pages_hold(block)) {
        guarded_block_trap(block);
        return;
    }
    bool is_held = quarantine_let_go(block, release);
    if (!is_held)
        memset(block, ADAPTER_POISON_BYTE, bytes);
    if (is_held || bytes > LARGEST_BLOCK || block_of((uintptr_t)block) != block) {
        release(block);
        return;
    }
    size_t index = newest++;
    shadow_map_set(&held, (uintptr_t)block, true);
    replace(index, (uint64_t)(bytes / SIZE_UNIT) << SIZE_SHIFT | (uintptr_t)block, release);
    if (index >= oldest + MAX_BLOCKS)
        oldest = index - MAX_BLOCKS + 1;
    while (held_units > MAX_BYTES / SIZE_UNIT && oldest < index)
        replace(oldest++, 0, release);
}

bool quarantine_admits(size_t bytes)
{
    static _Atomic size_t withheld;
    return atomic_fetch_add(&withheld, bytes) + bytes <= MAX_BYTES_FOR_GOOD;
}
