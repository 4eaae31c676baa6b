/* Modules by index, for the walkers. */
#pragma once

#include "module.h"
#include "private_library.h"

#pragma GCC visibility push(hidden)

/* An entry is set before any rule or frame names it, and never changes. */
extern const struct module *module_table[MODULE_LIMIT];

/* A pc plus its module's salt does not depend on where the module is loaded. */
extern uint64_t module_salts[MODULE_LIMIT];

/* The module that is loaded at `address`, entered in the table; or null. Inside a private call. */
const struct module *module_table_find(const struct private_library *library, uintptr_t address);

#pragma GCC visibility pop
