/* Keeps our calls to libc away from functions of the same name in the program or its libraries.
 * Such a wrapper may allocate, hold a lock, count its calls, or not work before its constructor. */
#pragma once

#include <stdbool.h>

/* Binds this shared library's imports to libc's own functions, apart from the allocator and
 * pthread_*. Call it before any of them. Returns whether it has met a wrapper. */
bool libc_binding_bypass_wrappers(void);
