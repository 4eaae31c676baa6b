/* A minor collection is one step of gctorture. A major one is what R does when an allocator fails.
 * Unlike R_gc, that runs no finalizers, which R never runs inside an allocation. */
#include "r_collect.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIZE_CLASSES = 6, /* pairs, then vectors of 8, 16, 32, 64 and 128 bytes */
    /* The counter is set to a number that nothing else holds, and falls with each allocation. */
    PROBE_WAIT = 1987654321,
    PROBE_ALLOCATIONS = 1000,
};

/* gc_force_wait: R collects in the allocation that brings it down to 0. Newer versions export no
 * function that sets it. */
static int *countdown;

static r_object new_pair(void)
{
    return r.Rf_cons(*r.R_NilValue, *r.R_NilValue);
}

static int *find_countdown(int *start, const int *end)
{
    for (int *word = start; word < end; word++) {
        int value = *word;
        if (value > PROBE_WAIT || value <= PROBE_WAIT - PROBE_ALLOCATIONS)
            continue;
        new_pair();
        if (*word == value - 1)
            return word;
    }
    return NULL;
}

bool r_collect_prepare(void)
{
    char start_probe[80];
    snprintf(start_probe, sizeof start_probe,
             ".Internal(gctorture2(.Machine$integer.max, %dL, FALSE))", PROBE_WAIT);
    r_object old_step = r.R_ParseEvalString(start_probe, *r.R_BaseEnv);
    bool was_tortured = *(const int *)(old_step + R_DATA) != 0;

    struct dynamic_table table = adapter_module_table(r.module);
    const ElfW(Phdr) *segments = table.segments;
    for (size_t i = 0; i < table.segment_count && !countdown; i++) {
        if (segments[i].p_type != PT_LOAD || !(segments[i].p_flags & PF_W))
            continue;
        int *start = (int *)(r.module->bias + segments[i].p_vaddr);
        countdown = find_countdown(start, start + segments[i].p_memsz / sizeof *start);
    }

    r.R_ParseEvalString(was_tortured
                            ? ".Internal(gctorture2(strtoi(Sys.getenv('R_GCTORTURE')), 0L, FALSE))"
                            : ".Internal(gctorture2(0L, 0L, FALSE))",
                        *r.R_BaseEnv);
    return countdown != NULL;
}

static uint32_t *flags_of(r_object object)
{
    return (uint32_t *)object;
}

/* The nodes of a size class form a ring through a head inside libR, and all that follow the newest
 * one are free. A minor collection puts what it frees before those that are spoiled already. */
static void poison_free_nodes(unsigned size_class, bool to_the_end)
{
    size_t offset = size_class ? R_DATA : R_HEAD;
    size_t bytes = size_class ? sizeof(double) << (size_class - 1) : R_PAIR_BYTES - R_HEAD;
    r_object node = size_class ? r.Rf_allocVector3(R_BYTES, (ptrdiff_t)bytes, NULL) : new_pair();
    for (; !adapter_module_holds(r.module, node); node = *(r_object *)(node + R_NEXT_NODE)) {
        uint32_t *flags = flags_of(node);
        if ((*flags >> R_SIZE_CLASS_SHIFT & R_SIZE_CLASS_MASK) != size_class)
            return;
        if ((*flags & R_TYPE_MASK) != R_FREED) {
            *flags |= R_FREED;
            memset((void *)(node + offset), ADAPTER_POISON_BYTE, bytes);
        } else if (!to_the_end) {
            return;
        }
    }
}

static void collect_minor(void)
{
    int waiting = *countdown; /* not 0 under the program's own gctorture */
    *countdown = 1;
    new_pair();
    *countdown = waiting;
}

/* R_allocator_t */
struct allocator {
    void *(*allocate)(struct allocator *, size_t);
    void (*release)(struct allocator *, void *);
    void *reserved, *data;
};

static void *fail_once(struct allocator *allocator, size_t bytes)
{
    bool *has_failed = allocator->data;
    if (*has_failed)
        return malloc(bytes);
    *has_failed = true;
    return NULL;
}

static void release(struct allocator *allocator, void *block)
{
    (void)allocator;
    free(block);
}

static void collect_major(void)
{
    bool has_failed = false;
    r.Rf_allocVector3(R_BYTES, 1, &(struct allocator){fail_once, release, NULL, &has_failed});
}

static void collect(void *argument)
{
    struct injection *injection = argument;
    bool is_major = injection->collections & COLLECT_MAJOR;
    r_object witness = r.Rf_protect(new_pair());
    adapter_poison_frees(true);
    if (is_major)
        collect_major();
    else
        collect_minor();
    adapter_poison_frees(false);
    r.Rf_unprotect(1);

    if (!(*flags_of(witness) & R_MARKED)) {
        injection->collections = 0;
        return;
    }
    for (unsigned size_class = 0; size_class < SIZE_CLASSES; size_class++)
        poison_free_nodes(size_class, is_major);
}

void r_collect(struct injection injection, const r_object *kept, int count)
{
    for (int i = 0; i < count; i++)
        r.Rf_protect(kept[i]);
    struct injection done = injection;
    adapter_unobserved(collect, &done);
    r.Rf_unprotect(count);
    if (!done.collections)
        adapter_retract(injection);
}
