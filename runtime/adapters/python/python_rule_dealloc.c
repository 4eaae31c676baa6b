/* A container whose count is 0 must leave the collector's lists before any code can run. Else a
 * collection in that code destroys it a second time.
 *
 * Cython and the trashcan compare tp_dealloc with their own functions, so it cannot be wrapped.
 * Instead, when an extension destroys an object, its frames are searched for a dying owner. */
#include "python_heap.h"
#include "python_objects.h"
#include "python_rules.h"
#include "runtime/adapters/function_span.h"
#include "runtime/adapters/objects.h"

enum {
    SEARCHED_BYTES = 256, /* the frames of a tp_dealloc and its helpers */
    MAX_NESTING = 3,
};

/* Anybody can give an object a weak reference, and that a callback. */
static bool runs_code_itself(const struct python_type *type)
{
    return type->weak_list_offset || type->finalize || type->del;
}

static bool runs_code_at_death(struct python_object *object, size_t nesting);

static int dies_and_runs_code(struct python_object *item, void *nesting)
{
    return item->references == 1 && runs_code_at_death(item, (size_t)nesting);
}

static bool runs_code_at_death(struct python_object *object, size_t nesting)
{
    const struct python_type *type = object->type;
    return runs_code_itself(type) ||
           (nesting < MAX_NESTING && python_object_is_tracked(object) &&
            type->traverse(object, dies_and_runs_code, (void *)(nesting + 1)));
}

static const struct python_object *as_exposed_owner(uintptr_t word)
{
    const size_t step = sizeof(struct python_links);
    const struct python_object *object = (const void *)word;
    for (size_t offset = step; word % step == 0 && offset <= 2 * step; offset += step)
        if (python_heap_block_size(word - offset) >= offset + sizeof *object &&
            object->references == 0 && python_object_in(word - offset) == object)
            return python_object_is_tracked(object) ? object : NULL;
    return NULL;
}

/* The callee-saved registers are in `registers`, or else have been pushed on the way here. */
static __attribute__((noinline)) const struct python_object *
find_exposed_owner(const struct call *call, const struct python_object *field)
{
    struct registers registers = {0};
    registers_of_caller(&registers);
    for (uintptr_t at = (uintptr_t)&registers; at < call_sp(call) + SEARCHED_BYTES;
         at += sizeof at) {
        const struct python_object *owner = as_exposed_owner(*(const volatile uintptr_t *)at);
        if (owner && owner != field && python_extension_dealloc(owner->type))
            return owner;
    }
    return NULL;
}

/* A subclass's tp_dealloc calls its base's. It is the one that has made the call at `pc`, or else
 * the first in that module. */
static uintptr_t guilty_dealloc(const struct python_type *type, uintptr_t pc)
{
    const struct module *module = module_at(pc);
    uintptr_t guilty = 0;
    for (const struct python_type *next = type; module && next; next = next->base) {
        uintptr_t function = (uintptr_t)next->dealloc;
        if (function_span_holds(function_span_at(function), pc))
            return function;
        if (!guilty && adapter_module_holds(module, function))
            guilty = function;
    }
    return guilty ? guilty : python_extension_dealloc(type);
}

static void destroy(struct python_object *field)
{
    bool may_run_code = runs_code_itself(field->type) || python_object_is_tracked(field);
    const struct python_object *owner =
        may_run_code ? find_exposed_owner(THIS_CALL(), field) : NULL;
    if (owner)
        rule_check_begins();
    if (owner && runs_code_at_death(field, 0))
        rule_broken(&python_adapter, THIS_CALL(),
                    (struct breach){"dealloc-tracked", guilty_dealloc(owner->type, THIS_CALL()->pc),
                                    owner->type->name});
    python.destroy(field);
}

void python_rules_watch(const struct module *extension)
{
    if (rules_apply_to(extension))
        adapter_rebind(extension, "_Py_Dealloc", destroy);
}
