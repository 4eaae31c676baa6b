/* Keeps the first few of many items, in order, without sorting the rest. */
#pragma once

#include <glib.h>

/* Starts with a new sequence, which its owner frees. */
struct top_list {
    GSequence *items;
    size_t room;
    GCompareDataFunc compare;
    void *context; /* for `compare` */
    void *beaten;  /* the last item to drop out; whatever comes after it has no chance */
};

static inline void top_list_offer(struct top_list *top, void *item)
{
    if (top->beaten && top->compare(item, top->beaten, top->context) > 0)
        return;
    g_sequence_insert_sorted(top->items, item, top->compare, top->context);
    if ((size_t)g_sequence_get_length(top->items) > top->room) {
        GSequenceIter *last = g_sequence_iter_prev(g_sequence_get_end_iter(top->items));
        top->beaten = g_sequence_get(last);
        g_sequence_remove(last);
    }
}
