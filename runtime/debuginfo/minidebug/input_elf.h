/* The file that is being stripped. Opening it checks that every section and segment lies inside it,
 * so that the later steps need not. */
#pragma once

#include "runtime/debuginfo/byte_sink.h"
#include "unwind/elf/elf_file.h"

#include <stackshake/debuginfo.h>

struct input_section {
    const char *name;
    GElf_Shdr header; /* as in the file, even after libelf has decompressed the section */
};

struct input_elf {
    const char *name;
    const uint8_t *bytes;
    size_t size;
    struct shake_minidebug_report *report;
    int error; /* the first failure's errno value */

    struct elf_file file;
    GElf_Ehdr header;
    size_t address_size;
    struct input_section *sections;
    size_t section_count;
    GElf_Phdr *segments;
    size_t segment_count;
    struct byte_sink code; /* of struct code_range: the code sections, by address */
};

/* Set the first four members. Close it even if this fails. */
bool input_open(struct input_elf *input);
void input_close(struct input_elf *input);

/* Records the first failure, as the file's name followed by the text. Returns false. */
__attribute__((format(printf, 3, 4))) bool input_fail(struct input_elf *input, int error,
                                                      const char *format, ...);
bool input_out_of_memory(struct input_elf *input);

/* The index of the first section of this type, or 0. */
size_t input_find_typed(const struct input_elf *input, GElf_Word type);

/* A copy of the section .debug_KIND, decompressed; empty if there is none, or on failure. */
struct byte_sink input_copy_debug_section(struct input_elf *input, const char *kind);

/* Linkers leave the debug info of discarded functions in place, at an address outside the code. */
bool input_is_code(const struct input_elf *input, uint64_t address);

static inline bool section_is_code(const GElf_Shdr *header)
{
    return (header->sh_flags & SHF_ALLOC) && (header->sh_flags & SHF_EXECINSTR);
}

static inline uint64_t section_size_in_file(const GElf_Shdr *header)
{
    return header->sh_type == SHT_NOBITS || header->sh_type == SHT_NULL ? 0 : header->sh_size;
}
