/* Collects OCaml's heap, and tracks the values that stubs make. The caller holds the runtime. */
#pragma once

#include "ocaml_runtime.h"

/* Returns false if the runtime's state cannot be found. */
bool ocaml_heap_prepare(void);

/* That of struct adapter. */
struct collection_costs ocaml_collection_costs(uint64_t allocations);

/* Runs the collections. The `count` values at `roots` survive them, and are updated. */
void ocaml_collect(unsigned collections, ocaml_value *roots, size_t count);

/* Reports a new block to objects.h, and returns the value to use in its place. Unless it
 * `is_filled`, its fields hold anything. */
ocaml_value ocaml_value_made(const struct call *call, ocaml_value value, bool is_filled);
