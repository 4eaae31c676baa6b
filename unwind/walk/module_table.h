/* Finds modules by index and by address, outside the isolated library. Async-signal-safe. */
#pragma once

#include "unwind/isolation/isolated_library.h"
#include "unwind/modules/module_proof.h"

#pragma GCC visibility push(hidden)

/* An entry is set before any rule or frame names it, and never changes. Plain loads will do, since
 * an index comes from a rule, a shortcut or a key cache, or from under the lock: each is acquired.
 */
extern const struct module *module_table[MODULE_LIMIT];

/* A pc plus its module's salt does not depend on where the module is loaded. */
extern uint64_t module_salts[MODULE_LIMIT];

/* The module that is loaded at `address`, entered in the table; or null. Inside a private call. */
const struct module *module_table_find(const struct isolated_library *library, uintptr_t address);

#pragma GCC visibility pop

/* The module that a captured frame ran in, or null for generated code. */
const struct module *module_of_frame(const struct shake_frame *frame);

/* The module that is loaded at `address` now, or null. */
const struct module *module_at(uintptr_t address);

/* Opens the very file that is mapped, even a deleted one or a memfd where the kernel allows it.
 * Returns a descriptor that the caller closes, or a negative number. */
int module_open(const struct module *module);

static inline bool transient_is_loaded(uint32_t index)
{
    return module_was_proved(index) || module_is_loaded(module_table[index]);
}
