/* Gets a file's DWARF ready for libdw. */
#pragma once

#include "object_file.h"

#include <elfutils/libdw.h>

bool dwarf_sections_exist(const struct object_file *file);

/* Returns a handle for dwarf_end, or null. It knows functions and lines, but not variables'
 * locations, macros or CFI. Call it once for a file. */
Dwarf *dwarf_sections_open(struct object_file *file);
