/* Keeps, names and surveys Ruby's objects, and finds the one that wraps a struct. */
#include "ruby_objects.h"

#include "ruby_data.h"
#include "runtime/adapters/objects.h"
#include "unwind/base/memory.h"

enum {
    MAX_KEPT = 1 << 24,
    CLASS = 8, /* RBasic.klass */
};

static ruby_value *kept;
static _Atomic size_t kept_count;

static void mark_kept(void *unused)
{
    (void)unused;
    for (size_t i = 0; i < kept_count && i < MAX_KEPT; i++)
        ruby.rb_gc_mark(kept[i]);
}

/* The keeper has no write barrier, so Ruby marks from it in every collection. */
void ruby_objects_prepare(void)
{
    if (objects_are_tracked() || rule_checks() == CHECK_HARM)
        kept = memory_map(MAX_KEPT * sizeof *kept);
    if (kept)
        ruby.rb_gc_register_mark_object(ruby.rb_data_object_wrap(0, kept, mark_kept, NULL));
}

void ruby_object_keep(ruby_value object)
{
    size_t index = kept ? kept_count++ : MAX_KEPT;
    if (index < MAX_KEPT)
        kept[index] = object;
}

struct naming {
    ruby_value object;
    const char *name;
};

/* This allocates for a class without a name, while the object may be only half made. */
static void name_class(void *argument)
{
    struct naming *naming = argument;
    bool was_enabled = ruby.rb_gc_disable() == RUBY_FALSE;
    naming->name = ruby.rb_obj_classname(naming->object);
    if (was_enabled)
        ruby.rb_gc_enable();
}

const char *ruby_object_type(ruby_value object)
{
    static const char *const kinds[RUBY_TYPE_MASK + 1] = {
        [RUBY_TYPE_STRING] = "String", [RUBY_TYPE_ARRAY] = "Array", [RUBY_TYPE_HASH] = "Hash"};
    struct naming naming = {object, kinds[ruby_type_of(object)]};
    const struct ruby_data_type *type = ruby_is_data(object) ? ruby_data_of(object).type : NULL;
    if (ruby_word(object, CLASS))
        adapter_unobserved(name_class, &naming);
    else if (type)
        naming.name = type->name;
    return naming.name ? naming.name : "";
}

/* Ruby's internal objects may point into dead frames, so they cannot be kept. */
void ruby_object_made(const struct call *call, ruby_value object)
{
    if (ruby_type_of(object) >= RUBY_TYPE_FIRST_INTERNAL) {
        object_gone(object, FATE_NONE);
        return;
    }
    enum object_role role = object_made(&ruby_adapter, call, object, 0);
    if (role == ROLE_KEPT)
        ruby_object_keep(object);
    if (role == ROLE_WATCHED)
        object_name(object, ruby_object_type(object));
    adapter_clear_stale_stack();
}

/* Ruby may have unmapped an empty page. A zombie waits for its free function. */
static enum object_fate judge(struct tracked_object object, void *fate)
{
    uintptr_t flags = 0;
    memory_copy_probed(&flags, object.address, sizeof flags);
    uintptr_t type = flags & RUBY_TYPE_MASK;
    bool is_there = type != RUBY_TYPE_NONE && type < RUBY_TYPE_FIRST_INTERNAL;
    return is_there ? FATE_NONE : *(const enum object_fate *)fate;
}

void ruby_objects_survey(enum object_fate fate)
{
    if (objects_are_tracked())
        objects_survey(&ruby_adapter, judge, &fate);
}

struct owner_search {
    uintptr_t block, lost;
    ruby_value owner;
    bool marks_lost;
};

static int find_owner(void *start, void *end, size_t stride, void *argument)
{
    struct owner_search *search = argument;
    for (ruby_value slot = (ruby_value)start; slot < (ruby_value)end; slot += stride)
        if (ruby_is_data(slot) && ruby_data_of(slot).data == search->block)
            search->owner = slot;
    return search->owner != 0;
}

static void notice_lost(ruby_value child, void *argument)
{
    struct owner_search *search = argument;
    search->marks_lost |= child == search->lost;
}

/* Ruby's own structs, such as a fiber's, have stale references beyond what they mark. */
bool ruby_name_holder(uintptr_t block, bool is_object, uintptr_t lost, struct holder *holder)
{
    struct owner_search search = {.block = block, .lost = lost};
    if (!is_object)
        ruby.rb_objspace_each_objects(find_owner, &search);
    struct ruby_data data = search.owner ? ruby_data_of(search.owner) : (struct ruby_data){0};
    if (!search.owner ||
        adapter_module_holds(ruby.module, (uintptr_t)(data.mark_function ?: data.type)))
        return !search.owner;
    ruby.rb_objspace_reachable_objects_from(search.owner, notice_lost, &search);
    holder->kind = search.marks_lost ? HOLDER_MARKING_OBJECT : HOLDER_OBJECT;
    holder->marker = (uintptr_t)data.mark_function;
    adapter_append_text(holder->type, sizeof holder->type, ruby_object_type(search.owner));
    return true;
}
