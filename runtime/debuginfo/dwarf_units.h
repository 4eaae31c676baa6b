/* Writes the little of .debug_info that leads a debugger from an address to a line table: DWARF 4
 * compilation units, their address ranges and, optionally, their functions. */
#pragma once

#include "elf_writer.h"

struct code_range {
    uint64_t start;
    uint64_t end;
};

/* Sorts an array of ranges by their starts. */
void code_ranges_sort(struct byte_sink *ranges);

struct dwarf_unit {
    const char *name;
    const char *directory; /* may be null */
    uint32_t line_table;   /* its offset in .debug_line */
    const struct code_range *ranges;
    size_t range_count; /* at least 1 */
    bool has_functions;
};

/* Set `address_size`, and leave the rest zero. */
struct dwarf_units {
    size_t address_size;
    struct byte_sink info, abbreviations, ranges, aranges;
    uint8_t codes[16]; /* of the abbreviation for each shape of entry, or 0 */
    uint8_t last_code;
    size_t open_unit;
    bool has_functions;
};

void dwarf_units_begin(struct dwarf_units *units, const struct dwarf_unit *unit);
void dwarf_units_add_function(struct dwarf_units *units, const char *name, uint64_t address,
                              uint32_t size);
void dwarf_units_end(struct dwarf_units *units);

/* Moves the sections into `writer`. */
void dwarf_units_finish(struct dwarf_units *units, struct elf_writer *writer);
