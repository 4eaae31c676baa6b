/* The layout of a list of in-memory files that debuggers and unwinders read: GDB's JIT interface,
 * with the seqlocks that Android added for readers that do not stop the process. Plain GDB has only
 * the first four members of each structure. */
#pragma once

#include "unwind/space/space.h"

#include <stdatomic.h>
#include <string.h>

struct debug_entry {
    struct debug_entry *_Atomic next;
    struct debug_entry *previous;
    const void *_Atomic file;
    _Atomic uint64_t file_size;
    uint64_t added_at;        /* nanoseconds of the monotonic clock */
    _Atomic uint32_t seqlock; /* even while the entry is valid */
};

struct debug_descriptor {
    uint32_t version;
    uint32_t action;
    struct debug_entry *acted_on;
    struct debug_entry *_Atomic first;
    char magic[8];
    uint32_t flags;
    uint32_t descriptor_size;
    uint32_t entry_size;
    _Atomic uint32_t seqlock; /* odd during a change */
    uint64_t changed_at;
};

enum {
    PLAIN_ENTRY_SIZE = offsetof(struct debug_entry, added_at),
    PLAIN_DESCRIPTOR_SIZE = offsetof(struct debug_descriptor, magic),
};

#define DEBUG_DESCRIPTOR_INITIALIZER                                                               \
    {                                                                                              \
        .version = 1, .magic = {'A', 'n', 'd', 'r', 'o', 'i', 'd', '2'},                           \
        .descriptor_size = sizeof(struct debug_descriptor),                                        \
        .entry_size = sizeof(struct debug_entry),                                                  \
    }

/* If not, the members after the first four are not part of the list. */
static inline bool debug_descriptor_has_seqlocks(const struct debug_descriptor *descriptor)
{
    static const struct debug_descriptor android = DEBUG_DESCRIPTOR_INITIALIZER;
    return memcmp(descriptor->magic, android.magic, sizeof android.magic) == 0;
}

/* Copies part of a list, after all earlier loads and before all later ones: the reader's half of
 * the writer's seqlock_advance. Within one copy, words may still be read in any order, so a seqlock
 * vouches only for what an earlier or a later copy has read. */
static inline bool debug_list_copy(void *to, uintptr_t from, size_t size)
{
    atomic_thread_fence(memory_order_acquire);
    bool is_read = space_copy(to, from, size);
    atomic_thread_fence(memory_order_acquire);
    return is_read;
}

/* Copies a descriptor of either form, which its module may be changing or taking away. */
static inline bool debug_descriptor_read(uintptr_t address, struct debug_descriptor *descriptor)
{
    *descriptor = (struct debug_descriptor){0};
    return (debug_list_copy(descriptor, address, sizeof *descriptor) ||
            debug_list_copy(descriptor, address, PLAIN_DESCRIPTOR_SIZE)) &&
           descriptor->version == 1;
}
