/* Writes a list of in-memory files that debuggers and unwinders read: GDB's JIT interface, with the
 * seqlocks that Android added for readers that do not stop the process. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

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

#define DEBUG_DESCRIPTOR_INITIALIZER                                                               \
    {                                                                                              \
        .version = 1, .magic = {'A', 'n', 'd', 'r', 'o', 'i', 'd', '2'},                           \
        .descriptor_size = sizeof(struct debug_descriptor),                                        \
        .entry_size = sizeof(struct debug_entry),                                                  \
    }

/* Set the first two members, and leave the rest zero. The owner keeps changes from overlapping. */
struct debug_list {
    struct debug_descriptor *descriptor;
    void (*notify)(void);      /* where a debugger puts its breakpoint; called after each change */
    struct debug_entry *spare; /* a reader may still be at a removed entry, so none is freed */
};

/* Puts `file`, which is not copied, at the head. Returns null if memory ran out. */
struct debug_entry *debug_list_add(struct debug_list *list, const void *file, uint64_t size);

/* The entry's file may be freed afterwards: a reader that was copying it sees the seqlock move. */
void debug_list_remove(struct debug_list *list, struct debug_entry *entry);
