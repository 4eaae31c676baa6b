/* What this process holds at each site, now and at its peak. A block belongs to the process that
 * made it, whichever thread frees it. A warm call makes no system call, takes no lock, and writes
 * to no cache line that another thread counts in. All keep errno. */
#pragma once

#include "agent/shared/site_table.h"
#include "block_map.h"

/* For a block that the allocator has just given, or null. */
void live_heap_add(enum block_heap heap, const void *address, size_t bytes, table_ref site);

/* For a block that the allocator is about to get back. It may be unknown, or null. */
struct block live_heap_remove(enum block_heap heap, const void *address);

/* Undoes that, after a realloc that has failed. */
void live_heap_put_back(enum block_heap heap, const void *address, struct block block);

/* The site of a block that this process has made, or 0 for one that came through fork. */
table_ref live_heap_own_site(struct block block);

/* Call it with true before exec, and with false if that fails. It works in the child of vfork. */
void live_heap_note_exec(bool is_under_way);
