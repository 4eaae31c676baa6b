/* Names addresses from one compilation unit, which is indexed when it is first searched. */
#pragma once

#include "line_table.h"
#include "source_scopes.h"
#include "symbolizer.h"

/* What the units of one file have in common. */
struct source_file {
    struct range_index code; /* the executable sections */
    struct line_sections sections;
};

/* Starts as all zeros, but for the entry. */
struct source_unit {
    Dwarf_Die entry;
    bool is_indexed;
    struct source_scopes scopes;
    struct line_table lines;
    char **paths; /* by file number, made on first use */
};

/* As symbolizer_lookup for an exact address, but sets no symbol. */
size_t source_unit_lookup(struct source_unit *unit, const struct source_file *file,
                          uint64_t address, struct source_frame *frames, size_t max);

void source_unit_free(struct source_unit *unit);
