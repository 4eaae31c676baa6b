/* Writes a list of in-memory files that debuggers and unwinders read. */
#include "debug_list.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

_Static_assert(sizeof(void *) != 8 ||
                   (sizeof(struct debug_descriptor) == 56 && sizeof(struct debug_entry) == 48),
               "Android's readers know these sizes");

enum action {
    ACTION_NONE,
    ACTION_ADD,
    ACTION_REMOVE,
};

/* No store moves across this, in either direction. It pairs with debug_list_copy. */
static void seqlock_advance(_Atomic uint32_t *seqlock)
{
    atomic_fetch_add_explicit(seqlock, 1, memory_order_release);
    atomic_thread_fence(memory_order_release);
}

/* Android's readers order changes by their times, so no two may be equal. */
static void change_begin(struct debug_descriptor *descriptor)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    uint64_t now = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;

    seqlock_advance(&descriptor->seqlock);
    descriptor->changed_at = now > descriptor->changed_at ? now : descriptor->changed_at + 1;
}

static void change_end(struct debug_list *list, enum action action, struct debug_entry *entry)
{
    list->descriptor->action = action;
    list->descriptor->acted_on = entry;
    seqlock_advance(&list->descriptor->seqlock);
    list->notify();
}

/* Spare entries are chained through `previous`, which no reader follows. */
static struct debug_entry *take_invalid_entry(struct debug_list *list)
{
    struct debug_entry *entry = list->spare;
    if (entry) {
        list->spare = entry->previous;
        return entry;
    }
    entry = calloc(1, sizeof *entry);
    if (entry)
        entry->seqlock = 1;
    return entry;
}

struct debug_entry *debug_list_add(struct debug_list *list, const void *file, uint64_t size)
{
    struct debug_descriptor *descriptor = list->descriptor;
    struct debug_entry *entry = take_invalid_entry(list);
    if (!entry)
        return NULL;

    change_begin(descriptor);
    struct debug_entry *next = descriptor->first;
    entry->next = next;
    entry->previous = NULL;
    entry->file = file;
    entry->file_size = size;
    entry->added_at = descriptor->changed_at;
    seqlock_advance(&entry->seqlock);
    if (next)
        next->previous = entry;
    descriptor->first = entry;
    change_end(list, ACTION_ADD, entry);
    return entry;
}

void debug_list_remove(struct debug_list *list, struct debug_entry *entry)
{
    struct debug_descriptor *descriptor = list->descriptor;

    change_begin(descriptor);
    struct debug_entry *next = entry->next;
    if (entry->previous)
        entry->previous->next = next;
    else
        descriptor->first = next;
    if (next)
        next->previous = entry->previous;
    seqlock_advance(&entry->seqlock);
    change_end(list, ACTION_REMOVE, entry);

    entry->previous = list->spare;
    list->spare = entry;
}
