/* Keeps a copy of each C method's name for the frames, and puts an entry point (entry_points.h) in
 * front of each extension's method. Only the thread that holds the GVL defines methods. */
#include "ruby_methods.h"

#include "ruby_barriers.h"
#include "runtime/adapters/entry_points.h"
#include "runtime/adapters/interpose.h"

#include <stdatomic.h>
#include <string.h>

enum {
    /* Ruby's core has about 1,300 names. Past these limits, a method is shown without its name. */
    NAME_SLOTS = 1 << 14,
    NAME_BYTES = 1 << 18,
    MAX_PROBES = 64,
};

static struct name_slot {
    _Atomic uint32_t id; /* written last; 0 while the slot is free */
    uint32_t text;       /* an index into `texts` */
} slots[NAME_SLOTS];

static char texts[NAME_BYTES];

/* The slot that holds `id` or is free for it. */
static struct name_slot *slot_of(ruby_id id)
{
    /* Serial numbers lie above four bits of scope, and keep the touched pages few. */
    const unsigned scope_bits = 4;
    for (size_t probe = 0; probe < MAX_PROBES; probe++) {
        struct name_slot *slot = &slots[((id >> scope_bits) * 2 + id % 2 + probe) % NAME_SLOTS];
        if (slot->id == id || slot->id == 0)
            return slot;
    }
    return NULL;
}

struct runtime_text ruby_method_name(ruby_id id)
{
    const struct name_slot *slot = id ? slot_of(id) : NULL;
    if (!slot || slot->id != id)
        return (struct runtime_text){0};
    return (struct runtime_text){(uintptr_t)&texts[slot->text], strlen(&texts[slot->text])};
}

static void remember(ruby_id id, const char *name)
{
    static size_t used;
    struct name_slot *slot = slot_of(id);
    if (!name || !slot || slot->id || id > UINT32_MAX)
        return;
    size_t size = strlen(name) + 1;
    if (size > NAME_BYTES - used)
        return;
    memcpy(&texts[used], name, size);
    slot->text = (uint32_t)used;
    slot->id = (uint32_t)id;
    used += size;
}

static void *wrap(void *function, int arity)
{
    return ruby_barriers_wrap(entry_point_wrap(&ruby_adapter, function, ruby_method_entered),
                              arity);
}

/* Returns the function to define the method with. */
static void *notice(const char *name, void *function, int arity)
{
    if (!adapter_is_attached(&ruby_adapter))
        return function;
    remember(ruby.rb_intern(name), name);
    return wrap(function, arity);
}

struct definition {
    void (*definer)(ruby_value owner, const char *name, void *function, int arity);
    ruby_value owner;
    const char *name;
    void *function;
    int arity;
};

static void define(void *argument)
{
    const struct definition *call = argument;
    call->definer(call->owner, call->name, notice(call->name, call->function, call->arity),
                  call->arity);
}

/* An extension defines hundreds of methods, each from a place of its own. Collections in there
 * would cost more than all the others, and test only Ruby. */
#define INTERPOSE_DEFINER(definer)                                                                 \
    INTERPOSE(ruby_adapter, void, definer,                                                         \
              (ruby_value owner, const char *name, void *function, int arity))                     \
    {                                                                                              \
        struct definition call = {REAL(definer), owner, name, function, arity};                    \
        if (adapter_host.mode == AGENT_GC)                                                         \
            adapter_unobserved(define, &call);                                                     \
        else                                                                                       \
            define(&call);                                                                         \
    }

INTERPOSE_DEFINER(rb_define_method)
INTERPOSE_DEFINER(rb_define_private_method)
INTERPOSE_DEFINER(rb_define_protected_method)
INTERPOSE_DEFINER(rb_define_singleton_method)
INTERPOSE_DEFINER(rb_define_module_function)

INTERPOSE(ruby_adapter, void, rb_define_global_function,
          (const char *name, void *function, int arity))
{
    REAL(rb_define_global_function)(name, notice(name, function, arity), arity);
}

INTERPOSE(ruby_adapter, void, rb_define_method_id,
          (ruby_value owner, ruby_id id, void *function, int arity))
{
    if (adapter_is_attached(&ruby_adapter)) {
        remember(id, ruby.rb_id2name(id));
        function = wrap(function, arity);
    }
    REAL(rb_define_method_id)(owner, id, function, arity);
}
