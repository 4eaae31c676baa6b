/* Looks up CFI, functions and variables in a module: in its memory, and in its files. */
#pragma once

#include "modules.h"

/* The first looks only in memory. The second goes on to the module's files. */
enum lookup module_find_loaded_fde(const struct module *module, uintptr_t address, struct fde *fde);
enum lookup module_find_fde(const struct module *module, uintptr_t address, struct fde *fde);

/* The function that holds `address`. */
bool module_find_symbol(const struct module *module, uintptr_t address, struct found_symbol *found);

/* The address of a symbol that the module exports, or 0. Another thread may be unloading it. */
uintptr_t module_find_export(const struct module *module, const char *name);

/* The same for a variable or function, exported or not. Answers are cached, unless files_shortages
 * has risen meanwhile. */
uintptr_t module_find_definition(const struct module *module, const char *name);
