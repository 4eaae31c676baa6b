/* Reads the lists behind every __dex_debug_descriptor of this process, while their writers run. It
 * trusts no address, and is async-signal-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What one entry of a list said at one time. */
struct published_dex {
    uintptr_t entry;
    uintptr_t start;
    uint64_t size;
    uint64_t added_at;
    uint32_t seqlock;
    bool has_seqlock; /* Android's extension of GDB's layout */
};

static inline bool published_dex_holds(const struct published_dex *dex, uintptr_t address)
{
    return address - dex->start < dex->size;
}

/* Finds the file that holds `address`. Costs a few system calls for each module and entry. */
bool published_dex_find(uintptr_t address, struct published_dex *found);

/* Whether the entry still says the same, so that what was read from the file meanwhile is good. */
bool published_dex_is_current(const struct published_dex *dex);
