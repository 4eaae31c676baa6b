/* A loaded object's dynamic symbols, read from memory. They are there even when its file is gone.
 */
#pragma once

#include "symbol_table.h"

#include <link.h>

/* The loader relocates a dynamic section's addresses in place, unless it is read-only (the vDSO).
 */
static inline uintptr_t dynamic_address(uintptr_t value, uintptr_t bias)
{
    return value < bias ? value + bias : value;
}

/* Both functions are safe while another thread unloads the object. */

/* The address of a symbol that the object defines, or 0. */
uintptr_t dynamic_section_find(uintptr_t dynamic, uintptr_t bias, const char *name);

/* The function that holds `address`. The name is valid until the next call. It reads every symbol.
 */
bool dynamic_section_function_at(uintptr_t dynamic, uintptr_t bias, uintptr_t address,
                                 struct found_symbol *found);
