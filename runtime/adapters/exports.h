/* Makes each of the agent's interposers visible only while there is a function behind it, so that
 * a program binds and finds the same symbols with the agent as without. */
#pragma once

#include "interpose.h"
#include "unwind/elf/dynamic_table.h"

/* Counts the modules besides the agent that define `name`, and stores the address in the first. */
size_t exports_count_definitions(const char *name, void **first);

/* The table of the module that holds `address`, relocated or not; or one that is all zeros. */
struct dynamic_table exports_table_at(const void *address);

/* Finds the functions behind libc's interposers. For the constructor: a later search could meet the
 * loader's lock in a signal handler or a forked child. */
void exports_find_libc(void);

/* Forgets the functions behind `adapter`'s interposers, whose runtime has been unloaded. */
void exports_forget(const struct adapter *adapter);

/* Finds the functions behind `adapter`'s interposers, and shows those that have exactly one. With
 * two copies of a runtime, an interposer could not tell which one its caller means. */
void exports_update(const struct adapter *adapter, size_t runtime_copies);

/* Clears weak references that the loader bound at start-up to interposers that are now hidden. */
void exports_unbind_hidden(void);
