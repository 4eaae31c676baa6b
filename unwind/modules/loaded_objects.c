/* Searches every loaded object, without the loader's lock. */
#include "loaded_objects.h"

#include "mapped_modules.h"
#include "module_lookup.h"
#include "unwind/base/files.h"

#include <dlfcn.h>

enum {
    MOST_OBJECTS = 1 << 16
};

/* Visits those from `first` on, and moves the bookmark to the last. */
static bool visit_from(const struct link_map *first, struct object_bookmark *bookmark,
                       object_visitor *visit, void *context)
{
    size_t shortages = files_shortages();
    bool saw_all = true;
    struct link_map link = {.l_next = (struct link_map *)first};
    for (size_t i = 0; i < MOST_OBJECTS && link.l_next; i++) {
        bookmark->last = link.l_next;
        bookmark->loads++;
        if (!memory_copy(&link, (uintptr_t)link.l_next, sizeof link))
            return false;
        const struct module *module = modules_find((uintptr_t)link.l_ld, memory_copy);
        bookmark->module = module;
        if (module)
            visit(context, module);
        saw_all &= module != NULL;
    }
    return saw_all && files_shortages() == shortages;
}

bool loaded_objects_visit(object_visitor *visit, void *context)
{
    if (!space_is_own()) {
        for (size_t i = 0; mapped_module(i); i++)
            visit(context, mapped_module(i));
        return true;
    }
    return visit_from(_r_debug.r_map, &(struct object_bookmark){0}, visit, context);
}

/* The loader adds to the end of its list. So if as many objects follow the bookmark as have been
 * loaded since, there is no new one before it. */
bool loaded_objects_visit_new(struct object_bookmark *bookmark, uint64_t loads,
                              object_visitor *visit, void *context)
{
    struct link_map link;
    struct dl_find_object found;
    if (bookmark->module && _dl_find_object((void *)bookmark->module->start, &found) == 0 &&
        found.dlfo_link_map == bookmark->last &&
        memory_copy(&link, (uintptr_t)bookmark->last, sizeof link) &&
        visit_from(link.l_next, bookmark, visit, context) && bookmark->loads == loads)
        return true;
    bool saw_all = visit_from(_r_debug.r_map, bookmark, visit, context);
    bookmark->loads = loads;
    if (!saw_all)
        bookmark->module = NULL;
    return saw_all;
}

struct search {
    const char *name;
    uintptr_t *addresses;
    size_t count, max;
};

static void search_module(void *context, const struct module *module)
{
    struct search *search = context;
    uintptr_t address = module_find_definition(module, search->name);
    if (address && search->count < search->max)
        search->addresses[search->count++] = address;
}

size_t loaded_objects_find_definition(const char *name, uintptr_t *addresses, size_t max)
{
    struct search search = {name, addresses, 0, max};
    loaded_objects_visit(search_module, &search);
    return search.count;
}
