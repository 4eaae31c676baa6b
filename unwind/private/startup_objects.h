/* The objects that were loaded before the program began. They can never be unloaded. */
#pragma once

#include <link.h>
#include <stdbool.h>

/* Give it every loaded object, in the loader's order; then settle. */
void startup_objects_note(const struct dl_phdr_info *object);
void startup_objects_settle(void);

/* Stores the addresses of up to `max` words, one of which the loader raises for each object that it
 * loads. Returns their number, or 0 if that word could not be narrowed down so far. */
size_t startup_objects_find_load_count(uintptr_t *candidates, size_t max);

/* The start-up object with that dynamic section, or null. The program is the first. */
const struct dl_phdr_info *startup_objects_find(const void *dynamic_section, bool *is_program);
