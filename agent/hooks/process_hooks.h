/* The calls through which a program changes what the agent may do. */
#pragma once

#include "runtime/adapters/adapter.h"

/* Stands in for an adapter in the list of interposers. Its interposers are always visible. */
extern const struct adapter libc_interposers;

void process_hooks_start(void);
