/* Searches every loaded object, without the loader's lock. */
#include "loaded_objects.h"

#include "files.h"
#include "module_lookup.h"

enum {
    MOST_OBJECTS = 1 << 16
};

bool loaded_objects_visit(void (*visit)(void *context, const struct module *module), void *context)
{
    size_t shortages = files_shortages();
    bool saw_all = true;
    struct link_map link = {.l_next = _r_debug.r_map};
    for (size_t i = 0; i < MOST_OBJECTS && link.l_next; i++) {
        if (!memory_copy(&link, (uintptr_t)link.l_next, sizeof link))
            return false;
        const struct module *module = modules_find((uintptr_t)link.l_ld, memory_copy);
        if (module)
            visit(context, module);
        saw_all &= module != NULL;
    }
    return saw_all && files_shortages() == shortages;
}

struct search {
    const char *name;
    uintptr_t *addresses;
    size_t count, max;
};

static void search_module(void *context, const struct module *module)
{
    struct search *search = context;
    uintptr_t address = module_find_variable(module, search->name);
    if (address && search->count < search->max)
        search->addresses[search->count++] = address;
}

size_t loaded_objects_find_variable(const char *name, uintptr_t *addresses, size_t max)
{
    struct search search = {name, addresses, 0, max};
    loaded_objects_visit(search_module, &search);
    return search.count;
}
