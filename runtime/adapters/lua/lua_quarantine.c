/* A queue of freed blocks with two limits. */
#include "lua_quarantine.h"

#include "unwind/base/memory.h"

#include <stdlib.h>

enum {
    /* About the garbage of a few ordinary collection cycles. */
    MAX_BLOCKS = 1 << 16,
    MAX_BYTES = 16 << 20,
};

struct held_block {
    void *block;
    size_t bytes;
};

static void free_oldest(struct lua_quarantine *quarantine)
{
    const struct held_block *oldest = &quarantine->ring[quarantine->oldest];
    free(oldest->block);
    quarantine->bytes -= oldest->bytes;
    quarantine->oldest = (quarantine->oldest + 1) % MAX_BLOCKS;
    quarantine->count--;
}

void lua_quarantine_add(struct lua_quarantine *quarantine, void *block, size_t bytes)
{
    if (!quarantine->ring)
        quarantine->ring = memory_map(MAX_BLOCKS * sizeof *quarantine->ring);
    if (!quarantine->ring) {
        free(block);
        return;
    }
    while (quarantine->count == MAX_BLOCKS || quarantine->bytes > MAX_BYTES)
        free_oldest(quarantine);
    size_t newest = (quarantine->oldest + quarantine->count++) % MAX_BLOCKS;
    quarantine->ring[newest] = (struct held_block){block, bytes};
    quarantine->bytes += bytes;
}

void lua_quarantine_empty(struct lua_quarantine *quarantine)
{
    while (quarantine->count)
        free_oldest(quarantine);
    if (quarantine->ring)
        memory_unmap(quarantine->ring, MAX_BLOCKS * sizeof *quarantine->ring);
    *quarantine = (struct lua_quarantine){0};
}
