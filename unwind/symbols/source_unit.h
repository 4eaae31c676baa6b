/* One compilation unit's lines, functions and inlined calls, indexed when it is first searched. */
#pragma once

#include "range_index.h"
#include "symbolizer.h"

#include <elfutils/libdw.h>

/* Starts as all zeros, but for the entry. */
struct source_unit {
    Dwarf_Die entry;
    bool is_indexed;
    struct source_scope *scopes;
    size_t scope_count;
    struct range_index scopes_by_address;
    uint64_t first_sure_address; /* the line table is not believed below it */
    Dwarf_Files *files;
    char **paths; /* by file number, made on first use */
    size_t file_count;
};

/* Adds the address ranges of `entry` to `index`, and returns whether it has any. Those that start
 * outside `code` belong to functions that the linker has dropped, and are left out. */
bool source_ranges_add(struct range_index *index, Dwarf_Die *entry, uint32_t value,
                       const struct range_index *code);

/* As symbolizer_lookup for an exact address, but sets no symbol. */
size_t source_unit_lookup(struct source_unit *unit, const struct range_index *code,
                          uint64_t address, struct source_frame *frames, size_t max);

void source_unit_free(struct source_unit *unit);
