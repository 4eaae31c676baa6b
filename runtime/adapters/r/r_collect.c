/* A minor collection is one step of gctorture. A major one is what R does when an allocator fails.
 * Unlike R_gc, that runs no finalizers, which R never runs inside an allocation. */
#include "r_collect.h"

#include "r_free_nodes.h"
#include "r_tracking.h"
#include "runtime/adapters/objects.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>

enum {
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
    return countdown && r_free_nodes_find();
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

    if (!(*(const uint32_t *)witness & R_MARKED)) {
        injection->collections = 0;
        return;
    }
    r_free_nodes_spoil(is_major);
    if (objects_are_tracked())
        r_objects_survey();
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
