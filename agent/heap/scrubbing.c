/* Clears freed blocks, and holds the first of them back for good. */
#include "scrubbing.h"

#include <stdatomic.h>
#include <string.h>

enum {
    WITHHELD_BYTES = 256 << 20,
    BLOCK_OVERHEAD = 32,
    /* glibc unmaps any block of this size, and clearing it might touch its pages for the first
     * time.
     */
    UNMAPPED_BYTES = 32 << 20,
    /* A block that moves gets this part more, so that growing by small steps takes linear time. */
    SPARE_SHARE = 8,
};

bool scrubbing_is_on;
static struct real_heap real;
static _Atomic size_t withheld_bytes;
static atomic_bool is_frozen;

void scrubbing_start(struct real_heap allocator)
{
    real = allocator;
    scrubbing_is_on = true;
}

bool scrubbing_withholds(void *block, size_t bytes)
{
    if (is_frozen || bytes >= UNMAPPED_BYTES)
        return is_frozen;
    memset(block, 0, bytes);
    return atomic_fetch_add(&withheld_bytes, bytes + BLOCK_OVERHEAD) < WITHHELD_BYTES;
}

/* The program may have used all of the old block that malloc_usable_size told it of. */
void *scrubbing_resize(void *block, size_t old_bytes, size_t bytes)
{
    if (!real.usable_size || !bytes || bytes >= UNMAPPED_BYTES)
        return real.realloc(block, bytes);
    size_t usable = real.usable_size(block);
    if (scrubbing_padded(bytes) <= usable) {
        if (bytes < old_bytes)
            memset((char *)block + bytes, 0, old_bytes - bytes);
        return block;
    }
    void *moved = real.malloc(scrubbing_padded(bytes + bytes / SPARE_SHARE));
    if (!moved)
        return NULL;
    memcpy(moved, block, usable < bytes ? usable : bytes);
    if (!scrubbing_withholds(block, old_bytes))
        real.free(block);
    return moved;
}

void scrubbing_freeze(void)
{
    is_frozen = true;
}
