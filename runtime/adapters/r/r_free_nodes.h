/* Poisons the small objects that a collection has freed, and puts off their reuse. */
#pragma once

#include <stdbool.h>

/* Finds R's lists of free nodes. Returns false if they are not as expected. */
bool r_free_nodes_find(void);

/* Call it right after a collection. */
void r_free_nodes_spoil(bool was_major);
