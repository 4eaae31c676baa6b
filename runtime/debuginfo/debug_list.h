/* Writes a list of in-memory files that debuggers and unwinders read, with Android's seqlocks. */
#pragma once

#include "unwind/jit/debug_descriptor.h"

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
