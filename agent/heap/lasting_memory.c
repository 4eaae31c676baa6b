/* Cuts small pieces from a chunk, and maps large ones. */
#include "lasting_memory.h"

#include "unwind/base/memory.h"

enum {
    LINE_BYTES = 64,
    CHUNK_BYTES = 512 << 10,
    LARGEST_PIECE = CHUNK_BYTES / 8,
};

static void *allocate(size_t size)
{
    static _Atomic uintptr_t unused; /* up to the next multiple of CHUNK_BYTES */
    if (size > LARGEST_PIECE)
        return memory_map(size);
    size += -size % LINE_BYTES;
    for (uintptr_t start = unused; - start % CHUNK_BYTES >= size;)
        if (atomic_compare_exchange_weak(&unused, &start, start + size))
            return (void *)start;
    char *chunk = memory_map_aligned(CHUNK_BYTES);
    if (chunk)
        unused = (uintptr_t)chunk + size;
    return chunk;
}

/* The loser of a race wastes address space only, as it has not touched its piece. */
void *lasting_memory_at(void *_Atomic *slot, size_t size)
{
    void *known = *slot, *fresh = known ? NULL : allocate(size);
    return fresh && atomic_compare_exchange_strong(slot, &known, fresh) ? fresh : known;
}
