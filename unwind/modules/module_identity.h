/* What makes a module itself: the identity that stack ids use, and the proofs that it is still
 * there. */
#pragma once

#include "modules.h"

/* Fills in the build id alone, and returns its address or 0. */
uintptr_t module_read_build_id(struct module_data *data, memory_copier *copy);

/* Fills in the identity, the build id and the proofs, from the module's segments. */
bool module_identify(struct module_data *data, memory_copier *copy);

/* As module_is_loaded's check of the contents, but safe for a module that is not on this stack. */
bool module_proofs_hold(const struct module *module, memory_copier *copy);
