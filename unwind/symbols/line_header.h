/* The header of a DWARF line program, versions 2 to 5: its files, and how its opcodes count. */
#pragma once

#include "unwind/base/cursor.h"

struct line_sections {
    struct cursor lines, line_strings, strings; /* .debug_line, .debug_line_str and .debug_str */
};

struct line_file {
    const char *name; /* null if there is no such file */
    uint64_t folder;
};

/* Its strings lie in the sections. */
struct line_header {
    struct cursor program;
    uint8_t address_step;
    int8_t line_base;
    uint8_t line_range, first_special_opcode;
    const uint8_t *operand_counts; /* of the standard opcodes, from opcode 1 */
    struct line_file *folders, *files;
    size_t folder_count, file_count;
};

/* Before DWARF 5, folder 0 is the unit's and has no name here. Free the header even on failure. */
bool line_header_read(struct line_header *header, const struct line_sections *sections,
                      uint64_t offset);

void line_header_free(struct line_header *header);
