/* Room for the stubs of detours, in pages that a direct jump from their function can reach. No two
 * threads may make stubs at once. */
#pragma once

#include <stdint.h>

enum {
    STUB_BYTES = 80
};

/* A writable stub that lies less than `reach` bytes from `function`, or null. */
void *stub_open(uintptr_t function, uintptr_t reach);

/* Makes the open stub ready to run. */
void stub_close(void *stub);

/* The stub that `pc` lies in, or null. Async-signal-safe. */
const void *stub_holding(uintptr_t pc);
