/* One compilation unit's functions and inlined calls, by address. A function's calls are read when
 * it is first searched. */
#pragma once

#include "unwind/base/range_index.h"

#include <elfutils/libdw.h>

/* A function, or an inlined call. */
struct source_scope {
    Dwarf_Die entry;
    char *name;      /* from malloc, once someone has made it */
    uint32_t caller; /* the scope that it was inlined into, counted from 1; or 0 */
    bool is_read;
    struct range_index calls; /* of a function: those inlined into it, at any depth */
};

/* Starts as all zeros, but for the first two members. */
struct source_scopes {
    Dwarf_Die unit;
    const struct range_index *code;
    enum {
        NO_FUNCTIONS,
        OUTER_FUNCTIONS,
        ALL_FUNCTIONS, /* also those that are declared inside others */
    } listed;
    struct source_scope *scopes;
    size_t count;
    struct range_index functions;
};

/* Adds the address ranges of `entry` to `index`, and returns whether it has any. Those that start
 * outside `code` belong to functions that the linker has dropped, and are left out. */
bool source_ranges_add(struct range_index *index, Dwarf_Die *entry, uint32_t value,
                       const struct range_index *code);

/* The innermost scope at `address`, or null. The next search may move it. */
struct source_scope *source_scopes_find(struct source_scopes *scopes, uint64_t address);

void source_scopes_free(struct source_scopes *scopes);
