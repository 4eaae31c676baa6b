/* Ruby tells what an object refers to, but not by which way, nor whether it is remembered. So for a
 * moment the owner gets a copy of its type with another mark function. */
#include "ruby_owners.h"

#include "ruby_collect.h"
#include "ruby_data.h"

#include <stdatomic.h>

enum {
    MAX_WIDTH = 64 /* how many of an object's references are followed further */
};

bool ruby_is_protected_owner(ruby_value value)
{
    const struct ruby_data_type *type = ruby_is_data(value) ? ruby_data_of(value).type : NULL;
    return type && type->mark && type->flags & RUBY_IS_PROTECTED &&
           !adapter_module_holds(ruby.module, (uintptr_t)type);
}

bool ruby_is_old(ruby_value object)
{
    return (ruby_word(object, 0) & ruby.layout->old_flags) == ruby.layout->old_flags;
}

struct reach {
    ruby_value wanted;
    uint32_t followed_types; /* a bit for each enum ruby_type */
    bool has_found;
    size_t count;
    ruby_value next[MAX_WIDTH];
};

static void take_step(ruby_value child, void *argument)
{
    struct reach *step = argument;
    step->has_found |= child == step->wanted;
    if (step->count < MAX_WIDTH && step->followed_types >> ruby_type_of(child) & 1)
        step->next[step->count++] = child;
}

/* A class leads to its constants, and so to much that is not the object's. */
bool ruby_leads_to(ruby_value object, ruby_value child, unsigned steps)
{
    if (object == child || steps == 0 || !ruby_is_object(object) || ruby_is_module(object))
        return object == child;
    struct reach step = {.wanted = child, .followed_types = (1U << RUBY_TYPE_FIRST_INTERNAL) - 1};
    ruby.rb_objspace_reachable_objects_from(object, take_step, &step);
    for (size_t i = 0; i < step.count && !step.has_found; i++)
        step.has_found = ruby_leads_to(step.next[i], child, steps - 1);
    return step.has_found;
}

static struct {
    struct ruby_data real;
    struct ruby_data_type type;
    bool is_visited;
} disguise;

/* A collection may run finalizers and other threads, which must not take the disguise meanwhile. */
static atomic_flag is_disguise_worn;

static void swap_type(ruby_value owner)
{
    *(uintptr_t *)(owner + ruby.layout->data_type) ^=
        (uintptr_t)&disguise.type ^ (uintptr_t)disguise.real.type;
}

static bool put_on_disguise(ruby_value owner, void (*mark)(void *data))
{
    if (atomic_flag_test_and_set(&is_disguise_worn))
        return false;
    disguise.real = ruby_data_of(owner);
    if (disguise.real.type) /* as that of every protected owner is */
        disguise.type = *disguise.real.type;
    disguise.type.mark = mark;
    disguise.type.flags &= ~(uintptr_t)RUBY_MARKS_BY_LIST;
    disguise.type.parent = disguise.real.type; /* so that it passes for that */
    disguise.is_visited = false;
    swap_type(owner);
    return true;
}

static void take_off_disguise(ruby_value owner)
{
    swap_type(owner);
    atomic_flag_clear(&is_disguise_worn);
}

bool ruby_owner_holds_otherwise(ruby_value owner, ruby_value child)
{
    struct reach step = {.wanted = child,
                         .followed_types = 1 << RUBY_TYPE_ARRAY | 1 << RUBY_TYPE_HASH |
                                           1 << RUBY_TYPE_OBJECT | 1 << RUBY_TYPE_DATA};
    ruby.rb_objspace_reachable_objects_from(owner, take_step, &step);
    for (size_t i = 0; i < step.count; i++)
        if (step.next[i] != child && ruby_leads_to(step.next[i], child, 1))
            return true;

    /* From Ruby 4.0, an internal object holds the instance variables. */
    step = (struct reach){.wanted = child, .followed_types = 1 << RUBY_TYPE_FIRST_INTERNAL};
    if (!put_on_disguise(owner, NULL))
        return true;
    ruby.rb_objspace_reachable_objects_from(owner, take_step, &step);
    take_off_disguise(owner);
    for (size_t i = 0; i < step.count && !step.has_found; i++)
        step.has_found = ruby_leads_to(step.next[i], child, 1);
    return step.has_found;
}

static void mark_and_tell(void *data)
{
    disguise.is_visited = true;
    if (disguise.real.mark_function)
        ((void (*)(void *))disguise.real.mark_function)(data);
    else
        for (const size_t *offset = disguise.real.type->mark; *offset != SIZE_MAX; offset++)
            ruby.rb_gc_mark(ruby_word((uintptr_t)data, *offset));
}

bool ruby_owner_is_passed_over(ruby_value owner)
{
    if (!put_on_disguise(owner, mark_and_tell))
        return false;
    bool is_passed_over = ruby_collect_gently() && !disguise.is_visited;
    take_off_disguise(owner);
    return is_passed_over;
}
