/* Tells a process that has its own memory from the child of vfork, which runs in its parent's and
 * must leave the dump's state alone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Returns `size` bytes, at most a page, that are zero again in the child of any kind of fork, or
 * null. Call it once, from the constructor. */
void *own_process_start(size_t size);

/* False in the child of vfork, before the start and after the end. Async-signal-safe. */
bool own_process_is_caller(void);

/* Afterwards nothing here makes a system call. */
void own_process_end(void);
