/* Names methods for `perf`, in /tmp/perf-PID.map. */
#pragma once

#include "methods.h"

/* Appends a line for each method. Returns 0 or an errno value. */
int perf_map_append(const struct methods *methods);
