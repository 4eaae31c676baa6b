/* Reads the lists behind every __dex_debug_descriptor of this process. */
#include "published_dex.h"

#include "unwind/jit/debug_descriptor.h"
#include "unwind/walk/frame_symbol.h"

enum {
    MAX_DESCRIPTORS = 8,   /* a process has one for each VM in it */
    MAX_ENTRIES = 1 << 16, /* a longer list is taken for a loop */
    MAX_TRIES = 16,        /* as in Android's reader */
};

/* Stores the address of the next entry, and returns whether this one is valid. The members may not
 * belong together until published_dex_is_current has found them unchanged. */
static bool read_entry(struct published_dex *dex, uintptr_t *next)
{
    struct debug_entry entry = {.seqlock = 0};
    size_t size = dex->has_seqlock ? sizeof entry : PLAIN_ENTRY_SIZE;
    bool readable = debug_list_copy(&entry, dex->entry, size);
    dex->start = (uintptr_t)entry.file;
    dex->size = entry.file_size;
    dex->added_at = entry.added_at;
    dex->seqlock = entry.seqlock;
    *next = readable ? (uintptr_t)entry.next : 0;
    return readable && dex->seqlock % 2 == 0;
}

bool published_dex_is_current(const struct published_dex *dex)
{
    struct published_dex now = *dex;
    uintptr_t next;
    return read_entry(&now, &next) && now.start == dex->start && now.size == dex->size &&
           now.added_at == dex->added_at && now.seqlock == dex->seqlock;
}

static bool search_list(const struct debug_descriptor *descriptor, uintptr_t address,
                        struct published_dex *found)
{
    found->has_seqlock = debug_descriptor_has_seqlocks(descriptor);
    uintptr_t next = (uintptr_t)descriptor->first;
    for (size_t i = 0; next && i < MAX_ENTRIES; i++) {
        found->entry = next;
        if (read_entry(found, &next) && published_dex_holds(found, address))
            return true;
    }
    return false;
}

/* A change can lead a search astray, so a miss counts only if the list stood still. This never
 * waits for a writer, which may be the very code that a signal has interrupted. */
static bool search_descriptor(uintptr_t descriptor_address, uintptr_t address,
                              struct published_dex *found)
{
    struct debug_descriptor descriptor;
    uint32_t searched = 0;
    for (int try = 0; try < MAX_TRIES && debug_descriptor_read(descriptor_address, &descriptor);
         try++) {
        if (try > 0 && descriptor.seqlock == searched)
            break;
        searched = descriptor.seqlock;
        if (search_list(&descriptor, address, found))
            return true;
    }
    return false;
}

bool published_dex_find(uintptr_t address, struct published_dex *found)
{
    uintptr_t descriptors[MAX_DESCRIPTORS];
    size_t count = loaded_symbol_find("__dex_debug_descriptor", descriptors, MAX_DESCRIPTORS);
    for (size_t i = 0; i < count; i++)
        if (search_descriptor(descriptors[i], address, found))
            return true;
    return false;
}
