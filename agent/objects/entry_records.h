/* Lists the user's extensions in the site table, and the functions that they register. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* As extension_noticed in runtime/adapters/objects.h. */
void entry_records_add(uintptr_t address, bool is_function);
