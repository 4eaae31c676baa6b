/* The malloc family, and the loader's activity as it shows there. */
#pragma once

#include <stdbool.h>

/* Until this call, allocations are only passed on. */
void heap_hooks_start(void);

/* Whether adapters are shown each block. */
void heap_hooks_watch(bool on);

/* A library that is loaded with RTLD_DEEPBIND looks for malloc in libc before the agent. From now
 * on it finds the hooks there. Returns false if they lead to another allocator, and so cannot stand
 * in for libc's. */
bool heap_hooks_stand_in_for_libc(void);
