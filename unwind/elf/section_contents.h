/* Reads a section of an ELF file, however it was compressed. */
#pragma once

#include "elf_file.h"
#include "unwind/base/cursor.h"

/* Inside a host program, no section is read or inflated beyond this. */
enum {
    LARGEST_SECTION = 256 << 20
};

/* The section's plain bytes, until the file is closed. From now on libelf and libdw see it as a
 * plain section too. The cursor has failed if `section` is null, damaged or larger than `limit`. */
struct cursor section_contents(struct elf_file *file, Elf_Scn *section, size_t limit);
