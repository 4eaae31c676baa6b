/* libgc sweeps lazily and tells nobody. But at the end of a collection it still holds its lock, and
 * its marks tell the living from the dead. */
#include "boehm_objects.h"

#include "unwind/base/memory.h"

#include <stdio.h>
#include <string.h>

enum {
    KIND_ATOMIC = 0,
    KIND_NORMAL = 1,
    EVENT_RECLAIM_END = 4,
};

typedef void event_handler(int event);

static struct {
    bool is_complete;
    void *(*base)(uintptr_t address);
    int (*is_marked)(const void *base);
    int (*get_kind_and_size)(const void *base, size_t *size);
    void *(*malloc_uncollectable)(size_t size);
    event_handler *(*get_on_collection_event)(void);
    void (*set_on_collection_event)(event_handler *handler);
} gc;

static event_handler *programs_handler;

void boehm_objects_prepare(const struct module *library)
{
#define FIND(name) (gc.name = adapter_any_symbol(library, "GC_" #name))
    gc.is_complete = FIND(base) && FIND(is_marked) && FIND(get_kind_and_size) &&
                     FIND(malloc_uncollectable) && FIND(get_on_collection_event) &&
                     FIND(set_on_collection_event);
#undef FIND
}

static void keep(void *object)
{
    void **root = gc.malloc_uncollectable(sizeof *root);
    if (root)
        *root = object;
}

void boehm_object_made(const struct call *call, const void *object, size_t bytes)
{
    if (!gc.is_complete)
        return;
    enum object_role role = object_made(&boehm_adapter, call, (uintptr_t)object, bytes);
    if (role == ROLE_KEPT)
        adapter_unobserved(keep, (void *)object);
    if (role == ROLE_WATCHED) {
        char type[TYPE_NAME_BYTES];
        snprintf(type, sizeof type, "block of %zu bytes", bytes);
        object_name((uintptr_t)object, type);
    }
    adapter_clear_stale_stack();
}

/* A dead object would look right until its memory is given out again, and keeping any other alive
 * changes when that is. So a proof needs poison. The entry may be stale, and its place another
 * object's. One of a kind of the program's own may still be read by a disclaim procedure. */
static void poison(struct tracked_object object, const void *base)
{
    size_t size = 0;
    if (!base || (gc.get_kind_and_size(base, &size) <= KIND_NORMAL &&
                  object.address + object.bytes <= (uintptr_t)base + size))
        memset((void *)object.address, ADAPTER_POISON_BYTE, object.bytes);
}

static bool is_intact(struct tracked_object object, const void *base)
{
    uintptr_t last = object.address + object.bytes - (object.bytes > 0);
    return gc.base(last) == base && memory_is_readable(object.address) && memory_is_readable(last);
}

/* The watched objects come last, so that no dead one is taken for their holder. */
static enum object_fate judge(struct tracked_object object, void *is_last_pass)
{
    const void *base = gc.base(object.address);
    if (base && gc.is_marked(base))
        return FATE_NONE;
    if (!is_intact(object, base)) {
        object_gone(object.address, FATE_NONE);
        return FATE_NONE;
    }
    if (object.role == ROLE_WATCHED && !is_last_pass)
        return FATE_NONE;
    poison(object, base);
    return FATE_FREED;
}

static void on_event(int event)
{
    if (programs_handler)
        programs_handler(event);
    if (event != EVENT_RECLAIM_END)
        return;
    objects_survey(&boehm_adapter, judge, NULL);
    objects_survey(&boehm_adapter, judge, &event);
}

void boehm_objects_survey(void (*collect)(void))
{
    event_handler *handler = gc.is_complete ? gc.get_on_collection_event() : on_event;
    if (handler != on_event) {
        programs_handler = handler;
        gc.set_on_collection_event(on_event);
    }
    collect();
    if (handler != on_event)
        gc.set_on_collection_event(handler);
}

bool boehm_name_holder(uintptr_t block, bool is_object, uintptr_t lost, struct holder *holder)
{
    (void)lost;
    const void *base = is_object ? gc.base(block) : NULL;
    if (base && gc.is_marked(base) && gc.get_kind_and_size(base, NULL) == KIND_ATOMIC)
        *holder = (struct holder){HOLDER_OBJECT, "block of atomic memory", 0};
    return true;
}
