/* Searches every loaded object, without the loader's lock. The list may change meanwhile: then an
 * object can be missed, but nothing faults. */
#pragma once

#include "module.h"

/* Returns false if another try may find more: an object was still being loaded, or a file could not
 * be opened for want of a descriptor. */
bool loaded_objects_visit(void (*visit)(void *context, const struct module *module), void *context);

/* As loaded_symbol_find. */
size_t loaded_objects_find_variable(const char *name, uintptr_t *addresses, size_t max);
