/* Gets a file's DWARF ready for libdw. */
#pragma once

#include "line_header.h"
#include "unwind/elf/elf_file.h"

#include <elfutils/libdw.h>

bool dwarf_sections_exist(const struct elf_file *file);

/* Returns a handle for dwarf_end, or null. It knows functions and lines, but not variables'
 * locations, macros or CFI. Call it once for a file. */
Dwarf *dwarf_sections_open(struct elf_file *file);

/* Call it after dwarf_sections_open, which relocates them. */
struct line_sections dwarf_sections_of_lines(struct elf_file *file);
