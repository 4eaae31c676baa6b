/* Reads the lists behind every __dex_debug_descriptor of this process. */
#include "published_dex.h"

#include "debug_list.h"
#include "frame_symbol.h"
#include "memory.h"

#include <string.h>

enum {
    MAX_DESCRIPTORS = 8,   /* a process has one for each VM in it */
    MAX_ENTRIES = 1 << 16, /* a longer list is taken for a loop */
    MAX_TRIES = 16,        /* as in Android's reader */
};

/* Stores the address of the next entry, and returns whether this one is valid. */
static bool read_entry(struct published_dex *dex, uintptr_t *next)
{
    struct debug_entry entry = {.seqlock = 0};
    size_t size = dex->has_seqlock ? sizeof entry : offsetof(struct debug_entry, added_at);
    bool readable = memory_copy(&entry, dex->entry, size);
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

static bool read_descriptor(uintptr_t address, struct debug_descriptor *descriptor)
{
    *descriptor = (struct debug_descriptor){0};
    return (memory_copy(descriptor, address, sizeof *descriptor) ||
            memory_copy(descriptor, address, offsetof(struct debug_descriptor, magic))) &&
           descriptor->version == 1;
}

static bool search_list(const struct debug_descriptor *descriptor, uintptr_t address,
                        struct published_dex *found)
{
    static const struct debug_descriptor android = DEBUG_DESCRIPTOR_INITIALIZER;
    found->has_seqlock = memcmp(descriptor->magic, android.magic, sizeof android.magic) == 0;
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
static bool search_descriptor(uintptr_t place, uintptr_t address, struct published_dex *found)
{
    struct debug_descriptor descriptor;
    uint32_t searched = 0;
    for (int try = 0; try < MAX_TRIES && read_descriptor(place, &descriptor); try++) {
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
