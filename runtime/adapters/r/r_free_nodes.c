/* The young nodes of a size class form a ring through a peg inside libR. R allocates by moving a
 * cursor along it, which a collection sets back to the ring's start. A minor collection leaves what
 * it has freed there, so the next allocation would take a lost object's node and hide the loss. */
#include "r_free_nodes.h"

#include "r_api.h"

#include <string.h>

enum {
    SIZE_CLASSES = 6, /* pairs, then vectors of 8, 16, 32, 64 and 128 bytes */
    /* In R_GenHeap, some counters and the old generations' pegs lie between the two. */
    MAX_WORDS_BEFORE_PEG = 40,
};

/* The members New and Free of one R_GenHeap. */
static struct ring {
    r_object peg, cursor;
} * rings[SIZE_CLASSES];

static r_object *link_of(r_object node, size_t link)
{
    return (r_object *)(node + link);
}

static size_t data_bytes(unsigned size_class)
{
    return size_class ? sizeof(double) << (size_class - 1) : R_PAIR_BYTES - R_HEAD;
}

static struct ring *find_ring(unsigned size_class)
{
    r_object node = size_class ? r.Rf_allocVector3(R_BYTES, (ptrdiff_t)data_bytes(size_class), NULL)
                               : r.Rf_cons(*r.R_NilValue, *r.R_NilValue);
    r_object cursor = *link_of(node, R_NEXT_NODE), peg = cursor;
    while (!adapter_module_holds(r.module, peg))
        peg = *link_of(peg, R_NEXT_NODE);
    for (size_t words = 1; words <= MAX_WORDS_BEFORE_PEG; words++) {
        struct ring *ring = (struct ring *)(peg - words * sizeof peg);
        if (ring->peg == peg && ring->cursor == cursor)
            return ring;
    }
    return NULL;
}

bool r_free_nodes_find(void)
{
    for (unsigned size_class = 0; size_class < SIZE_CLASSES; size_class++)
        if (!(rings[size_class] = find_ring(size_class)))
            return false;
    return true;
}

static void join(r_object first, r_object second)
{
    *link_of(first, R_NEXT_NODE) = second;
    *link_of(second, R_PREVIOUS_NODE) = first;
}

static void move_to_end(const struct ring *ring, r_object node)
{
    join(*link_of(node, R_PREVIOUS_NODE), *link_of(node, R_NEXT_NODE));
    join(*link_of(ring->peg, R_PREVIOUS_NODE), node);
    join(node, ring->peg);
}

/* The only node that has been allocated since the collection is the one that started it, which is
 * garbage. After a minor collection, the first node that is spoiled already ends the new ones. A
 * node of type R_NIL has never been used. */
static void spoil(unsigned size_class, bool to_the_end)
{
    struct ring *ring = rings[size_class];
    r_object last = *link_of(ring->peg, R_PREVIOUS_NODE), next = *link_of(ring->peg, R_NEXT_NODE);
    for (r_object node = ring->peg; node != last;) {
        node = next;
        next = *link_of(node, R_NEXT_NODE);
        uint32_t *flags = (uint32_t *)node, type = *flags & R_TYPE_MASK;
        if (type == R_FREED && !to_the_end)
            break;
        if (type == R_FREED || type == R_NIL)
            continue;
        *flags |= R_FREED;
        memset((void *)(node + (size_class ? R_DATA : R_HEAD)), ADAPTER_POISON_BYTE,
               data_bytes(size_class));
        move_to_end(ring, node);
    }
    ring->cursor = *link_of(ring->peg, R_NEXT_NODE);
}

void r_free_nodes_spoil(bool was_major)
{
    for (unsigned size_class = 0; size_class < SIZE_CLASSES; size_class++)
        spoil(size_class, was_major);
}
