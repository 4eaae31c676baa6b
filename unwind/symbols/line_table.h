/* One unit's table from address to file and line.
 *
 * libdw would unpack and sort every row, which took over a third of the time of naming a large
 * program. This runs the program once, and keeps a bookmark every few rows to run it again from. */
#pragma once

#include "line_header.h"
#include "unwind/base/range_index.h"

struct line_row {
    uint64_t address;
    uint32_t file, line;
};

/* All zeros is an empty one. */
struct line_table {
    struct line_header header;
    struct line_bookmark *bookmarks;
    struct range_index bookmarks_by_address;
};

/* Reads the program at `offset`, as far as it is sound. A sequence of rows that starts outside
 * `code` belongs to a function that the linker has dropped, and one that starts where an earlier
 * one does to a function that it has folded into that one. Both are left out. */
void line_table_read(struct line_table *table, const struct line_sections *sections,
                     uint64_t offset, const struct range_index *code);

/* Finds the row that covers `address`. Of several at one address, that is the last. */
bool line_table_find(const struct line_table *table, uint64_t address, struct line_row *row);

void line_table_free(struct line_table *table);
