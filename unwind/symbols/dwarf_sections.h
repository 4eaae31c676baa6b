/* Gets a file's DWARF ready for libdw. */
#pragma once

#include "line_header.h"
#include "object_file.h"

#include <elfutils/libdw.h>

bool dwarf_sections_exist(const struct object_file *file);

/* Returns a handle for dwarf_end, or null. It knows functions and lines, but not variables'
 * locations, macros or CFI. Call it once for a file. */
Dwarf *dwarf_sections_open(struct object_file *file);

/* Call it after dwarf_sections_open, by which time they have been inflated. */
struct line_sections dwarf_sections_of_lines(const struct object_file *file);
