/* Searches every loaded object, without the loader's lock. The list may change meanwhile: then an
 * object can be missed, but nothing faults. */
#pragma once

#include "module.h"

/* Returns false if it had to pass over an object, such as one that is still being loaded. */
bool loaded_objects_visit(void (*visit)(void *context, const struct module *module), void *context);

/* The address of a variable that the module defines, exported or not; or 0. Answers are cached. */
uintptr_t module_find_variable(const struct module *module, const char *name);

/* As loaded_symbol_find. */
size_t loaded_objects_find_variable(const char *name, uintptr_t *addresses, size_t max);
