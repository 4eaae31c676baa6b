/* The registered methods, and the entries that publish them. Thread-safe, also across fork.
 * The functions return 0 or an errno value, and change nothing when they fail. */
#pragma once

#include "methods.h"
#include "runtime/debuginfo/debug_list.h"

/* Call once, before the others. */
void jit_registry_start(struct debug_list *list);

/* `methods` is what `log` describes. */
int jit_registry_add(const struct byte_sink *log, const struct methods *methods, uint64_t *id);
int jit_registry_remove(uint64_t id);
int jit_registry_pack(void);
