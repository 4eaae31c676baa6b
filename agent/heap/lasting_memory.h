/* Memory of the agent's own that is never given back. Lock-free and async-signal-safe. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

/* Returns what `*slot` points to, after making that `size` zeroed bytes on cache lines of their own
 * if it was null. Returns null if memory has run out. */
void *lasting_memory_at(void *_Atomic *slot, size_t size);
