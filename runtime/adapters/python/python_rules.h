/* Checks two rules that CPython sets for an extension's containers. Neither needs a collection:
 * each shows its harm in the very counts and lists that a collection would go by. */
#pragma once

#include "python_runtime.h"

/* dealloc-tracked: hooks the extension's releases of objects, if its rules are checked. */
void python_rules_watch(const struct module *extension);

/* traverse-count: has the object that will be in this new block checked, once it is complete. */
void python_rules_sample(uintptr_t block);
