/* Searches every loaded object, without the loader's lock. The list may change meanwhile: then an
 * object can be missed, but nothing faults. */
#pragma once

#include "module.h"

#include <link.h>

typedef void object_visitor(void *context, const struct module *module);

/* Where a visit ended. Starts as all zeros. */
struct object_bookmark {
    const struct link_map *last;
    const struct module *module; /* of `last`; null if the next visit has to start over */
    uint64_t loads;
};

/* Returns false if another try may find more: an object was still being loaded, or a file could not
 * be opened for want of a descriptor. */
bool loaded_objects_visit(object_visitor *visit, void *context);

/* The same, but it may pass over those that it has visited before. `loads` is the loader's count of
 * all objects that it has ever mapped. */
bool loaded_objects_visit_new(struct object_bookmark *bookmark, uint64_t loads,
                              object_visitor *visit, void *context);

/* As loaded_symbol_find. */
size_t loaded_objects_find_definition(const char *name, uintptr_t *addresses, size_t max);
