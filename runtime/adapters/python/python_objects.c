/* A block has no type yet when it is allocated, so objects are named and kept just before a forced
 * collection. */
#include "python_objects.h"

#include "python_heap.h"
#include "runtime/adapters/objects.h"
#include "unwind/base/memory.h"

#include <string.h>

static uintptr_t probe_word(uintptr_t address)
{
    uintptr_t word;
    bool is_read = address >= MIN_PAGE_BYTES && address % sizeof word == 0 &&
                   memory_copy_probed(&word, address, sizeof word);
    return is_read ? word : 0;
}

static bool is_type(uintptr_t address)
{
    uintptr_t type_type = (uintptr_t)((const struct python_object *)python.code_type)->type;
    uintptr_t metatype = probe_word(address + PYTHON_OBJECT_TYPE);
    return metatype == type_type ||
           (probe_word(metatype + PYTHON_OBJECT_TYPE) == type_type &&
            probe_word(metatype + offsetof(struct python_type, flags)) & python_is_metatype);
}

/* A container follows its links, and from 3.11 those may follow two more words. */
struct python_object *python_object_in(uintptr_t block)
{
    const size_t step = sizeof(struct python_links), size = python_heap_block_size(block);
    for (size_t offset = 0; offset <= 2 * step && offset + step <= size; offset += step) {
        struct python_object *object = (struct python_object *)(block + offset);
        if (is_type((uintptr_t)object->type) &&
            !(object->type->flags & PYTHON_IS_CONTAINER) == (offset == 0))
            return object;
    }
    return NULL;
}

static struct python_links *links_of(const struct python_object *object)
{
    return (struct python_links *)object - 1;
}

static struct python_links *follow(uintptr_t link)
{
    return (struct python_links *)(link & ~(uintptr_t)PYTHON_LINK_FLAGS);
}

/* A static type says that it is a container, but has no links. */
bool python_object_is_tracked(const struct python_object *object)
{
    unsigned long flags = object->type->flags;
    return flags & PYTHON_IS_CONTAINER && !(flags & python_is_metatype) && links_of(object)->next;
}

static uintptr_t extension_slot(const struct python_type *type, size_t slot)
{
    for (; type; type = type->base) {
        uintptr_t function = *(const uintptr_t *)((uintptr_t)type + slot);
        if (function && !adapter_module_holds(python.module, function))
            return function;
    }
    return 0;
}

uintptr_t python_extension_traverse(const struct python_type *type)
{
    return extension_slot(type, offsetof(struct python_type, traverse));
}

uintptr_t python_extension_dealloc(const struct python_type *type)
{
    return extension_slot(type, offsetof(struct python_type, dealloc));
}

/* Python recycles dead lists, tuples and dicts without its allocator, so a block's first stack
 * would not be its object's. It does that only for the exact types. So a dying one gets a copy of
 * its type. */
static struct recycled_type {
    const char *symbol;
    struct python_type *real;
    struct python_type copy;
} recycled[] = {{.symbol = "PyList_Type"}, {.symbol = "PyTuple_Type"}, {.symbol = "PyDict_Type"}};

#define DEFINE_DEALLOC(index)                                                                      \
    static void dealloc_##index(struct python_object *object)                                      \
    {                                                                                              \
        if (object->type == recycled[index].real)                                                  \
            object->type = &recycled[index].copy;                                                  \
        recycled[index].copy.dealloc(object);                                                      \
    }

DEFINE_DEALLOC(0)
DEFINE_DEALLOC(1)
DEFINE_DEALLOC(2)

void python_objects_prepare(void)
{
    static void (*const deallocs[])(struct python_object *) = {dealloc_0, dealloc_1, dealloc_2};
    for (size_t i = 0; objects_are_all_tracked() && i < sizeof recycled / sizeof *recycled; i++) {
        recycled[i].real = adapter_variable(python.module, recycled[i].symbol);
        memcpy(&recycled[i].copy, recycled[i].real,
               sizeof recycled[i].copy - (python.layout.minor <= 11) * sizeof(void *));
        recycled[i].real->dealloc = deallocs[i];
    }
}

/* Which other built-in types are recycled differs between versions. These never are. */
static bool is_made_by_its_block(const struct python_type *type)
{
    static const char *const names[] = {"set",      "frozenset", "bytearray",
                                        "function", "module",    "type"};
    const unsigned long flags = PYTHON_IS_HEAP_TYPE | PYTHON_IS_LIST | PYTHON_IS_TUPLE |
                                PYTHON_IS_DICT | PYTHON_IS_BYTES | PYTHON_IS_STRING;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(type->name, names[i]) == 0)
            return true;
    return type->flags & flags || python_extension_dealloc(type);
}

static void join(struct python_links *first, struct python_links *second)
{
    first->next = (first->next & PYTHON_LINK_FLAGS) | (uintptr_t)second;
    second->previous = (second->previous & PYTHON_LINK_FLAGS) | (uintptr_t)first;
}

/* As gc.freeze does, this moves a container to a list that is never collected: one of its own. */
static void keep(struct python_object *object)
{
    if (object->references > 0 && object->references < INT32_MAX)
        object->references++;
    if (!python_object_is_tracked(object))
        return;
    struct python_links *links = links_of(object);
    join(follow(links->previous), follow(links->next));
    join(links, links);
}

static enum object_fate judge(struct tracked_object block, void *unused)
{
    (void)unused;
    struct python_object *object = python_object_in(block.address);
    if (!object || !is_made_by_its_block(object->type)) {
        object_gone(block.address, FATE_NONE);
        return FATE_NONE;
    }
    if (block.role == ROLE_KEPT) {
        keep(object);
        return FATE_NONE;
    }
    if (block.role == ROLE_WATCHED)
        object_name(block.address, object->type->name);
    bool is_visited = python_object_is_tracked(object) && python_extension_traverse(object->type);
    if (is_visited && object->references == 0) /* it is being freed, but not by the collector */
        object_gone(block.address, FATE_VISITED);
    return is_visited && object->references > 0 ? FATE_VISITED : FATE_NONE;
}

void python_objects_survey(void)
{
    if (objects_are_tracked())
        objects_survey(&python_adapter, judge, NULL);
}

bool python_name_holder(uintptr_t block, bool is_object, uintptr_t lost, struct holder *holder)
{
    (void)lost;
    const struct python_object *object = is_object ? python_object_in(block) : NULL;
    if (!object || object->references == 0 || !python_extension_dealloc(object->type))
        return true;
    holder->kind = HOLDER_OBJECT;
    holder->marker = python_extension_traverse(object->type);
    adapter_append_text(holder->type, sizeof holder->type, object->type->name);
    return true;
}
