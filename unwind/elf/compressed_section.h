/* Makes libelf show a compressed section as a plain one, with a decoder other than its own. */
#pragma once

#include <gelf.h>

/* Returns `decoded_size` bytes from malloc, or null. */
typedef void *section_decoder(const void *bytes, size_t size, size_t decoded_size);

/* Returns the plain bytes, which the caller frees when nothing will read the section again. Returns
 * null and leaves the section as it is if it is damaged, or not compressed in the way `type`. */
void *compressed_section_decode(Elf *elf, Elf_Scn *section, GElf_Word type,
                                section_decoder *decode);

/* The same for zstd, which libelf knows only from 0.189, and then only if it was built with it. */
void *compressed_section_decode_zstd(Elf *elf, Elf_Scn *section);
