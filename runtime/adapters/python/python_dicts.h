/* Reads dicts and instances' attributes without the GIL. Every read is checked. Each function
 * returns an object, or 0. */
#pragma once

#include <stdint.h>

uintptr_t python_dict_by_text(uintptr_t dict, const char *key);

/* For a dict whose keys are all ints. `key` is positive and below 2^61. */
uintptr_t python_dict_by_number(uintptr_t dict, uint64_t key);

/* An attribute that is kept in the instance, or in the module, itself. */
uintptr_t python_attribute(uintptr_t object, const char *name);
