/* Uses every part of the core reader on any bytes, and aborts if a result breaks its contract. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Returns whether they were taken for a core. */
bool core_exercise(const void *bytes, size_t size);
