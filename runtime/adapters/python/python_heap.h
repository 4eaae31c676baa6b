/* Stands in front of CPython's allocators for objects and for PyMem_Malloc. */
#pragma once

#include "python_trigger.h"

/* Call it once, after Python has chosen its allocators. `trigger` is null unless under `gc`. */
void python_heap_wrap(const struct python_trigger *trigger);

/* About how many objects exist. Only `gc` counts them. */
size_t python_heap_objects(void);

/* Under `gc`, the size of the block that is in use at this multiple of 16, up to 2 KiB; else 0. */
size_t python_heap_block_size(uintptr_t block);
