/* Finds the libraries in lib/stackshake/. They hold the code that needs other libraries, so that
 * libstackshake.so and the agent bring nothing but libc into a program. */
#pragma once

#include <stdbool.h>

/* Loads `file` and returns the address of `symbol` in it, or null with the reason in dlerror().
 * An `isolated` companion gets a namespace and a libc of its own; load such a one only once. */
void *companion_load(const char *file, const char *symbol, bool isolated);
