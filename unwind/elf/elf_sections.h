/* Sections and notes of an ELF file, through libelf. */
#pragma once

#include "elf_notes.h"
#include "file_identity.h"
#include "unwind/base/lookup.h"

#include <gelf.h>

/* No section is read or inflated beyond this. */
enum {
    LARGEST_SECTION = 256 << 20
};

/* Opens a file of this processor, by descriptor or in memory that libelf may write to. */
Elf *elf_open_file(int descriptor);
Elf *elf_open_image(void *image, size_t size);

/* The section of that name, or null. */
Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header);

/* A section's bytes, inflated if need be, until the file is closed. The cursor has failed if they
 * are damaged or too many. */
struct cursor elf_section_bytes(Elf_Scn *section);

/* The same in a block that the caller frees, or null. It reads zstd too. */
void *elf_section_copy(Elf *elf, Elf_Scn *section, size_t *size);

/* Decodes the file's mini-debug-info. If that is found, the caller frees `*image`. */
enum lookup elf_read_debugdata(Elf *elf, void **image, size_t *size);

/* Whether the file has the identity's build id. */
bool elf_has_build_id(int descriptor, const struct file_identity *identity);
