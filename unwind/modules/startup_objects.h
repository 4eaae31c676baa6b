/* The objects that were loaded before the program began. They can never be unloaded. */
#pragma once

#include <link.h>
#include <stdbool.h>

/* Give it every loaded object, in the loader's order; then settle. */
void startup_objects_note(const struct dl_phdr_info *object);
void startup_objects_settle(void);

/* The start-up object that `link` describes, or null. The program is the first. */
const struct dl_phdr_info *startup_objects_find(const struct link_map *link, bool *is_program);
