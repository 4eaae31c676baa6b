/* Tells whether a module is still loaded. It takes no lock and is async-signal-safe. */
#pragma once

#include "loader_counts.h"
#include "module.h"

/* By a module's index: the loader_stamp at which it was last found loaded. */
extern __attribute__((visibility("hidden"))) _Atomic uint64_t module_proved_at[MODULE_LIMIT];

/* The quick half of module_is_loaded, for a module that is not permanent. False means unknown. */
static inline bool module_was_proved(uint32_t index)
{
    return atomic_load_explicit(&module_proved_at[index], memory_order_relaxed) == loader_stamp();
}
