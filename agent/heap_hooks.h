/* The malloc family, and the loader's activity as it shows there. */
#pragma once

#include <stdbool.h>

/* Until this call, allocations are only passed on. */
void heap_hooks_start(void);

/* Whether adapters are shown each block. */
void heap_hooks_watch(bool on);

/* As adapter_poison_frees. */
void heap_hooks_poison(bool on);
