/* C++'s operator new and delete. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Decides whether the agent stands in front of it in this process. */
void new_hooks_start(void);

/* Whether `pc` is in an allocator whose operator new is hooked, so that a call from there has been
 * counted already. jemalloc's aligned forms call aligned_alloc. */
bool new_hooks_cover(uintptr_t pc);
