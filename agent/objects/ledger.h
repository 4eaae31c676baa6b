/* The tracked objects and blocks of this process, by address. It takes no lock, and lies where no
 * conservative collector looks. */
#pragma once

#include "agent/sites/agent.h"

/* An address keeps its entry for good, so the ledger grows with the heap and not with time. */
struct ledger_entry {
    uintptr_t address;
    const struct adapter *maker; /* null for a block from malloc */
    uint32_t bytes;
    table_ref site; /* 0 while nothing is known to live there */
    table_ref type; /* a string */
};

/* Finds or adds the entry. Returns null past eight million addresses. */
struct ledger_entry *ledger_enter(uintptr_t address);

/* Null unless something is known to live there. */
struct ledger_entry *ledger_find(uintptr_t address);

/* All entries, of which any may have no site. */
struct ledger_entry *ledger_entries(size_t *count);
