/* Maps the site table into a process of the run, only as far as it is used: the rest would count
 * against any limit on address space that the program sets. The mapping grows in place. */
#pragma once

#include "site_table.h"

/* How much of a table this process can read. In the command, which maps them whole, no limit. */
extern __attribute__((visibility("hidden"))) _Atomic size_t table_mapped_bytes;

/* Maps the table at `path`, or returns null. No descriptor stays open. Once in a process. */
struct site_table *table_mapping_open(const char *path);

bool table_mapping_grow(const struct site_table *table, size_t end);

/* Makes the table readable up to `end`. Call it before following a ref that another process may
 * have written. If it fails, the table is marked as `cramped`. Async-signal-safe. */
static inline bool table_mapping_reach(const struct site_table *table, size_t end)
{
    return end <= atomic_load_explicit(&table_mapped_bytes, memory_order_acquire) ||
           table_mapping_grow(table, end);
}

/* Grows it for the last time, as far as it may: a seccomp filter can forbid the calls for that. */
void table_mapping_enter_sandbox(struct site_table *table);
