/* Opens and checks the file that is being stripped. */
#include "input_elf.h"

#include "runtime/debuginfo/dwarf_units.h"
#include "unwind/elf/section_contents.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Leaves room for the sections that are added, below ELF's reserved indexes. */
    MAX_SECTIONS = SHN_LORESERVE - 16,
};

bool input_fail(struct input_elf *input, int error, const char *format, ...)
{
    if (input->error)
        return false;
    char text[sizeof input->report->error / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    snprintf(input->report->error, sizeof input->report->error, "%.*s %s", (int)sizeof text - 1,
             input->name, text);
    input->error = error;
    return false;
}

bool input_out_of_memory(struct input_elf *input)
{
    return input_fail(input, ENOMEM, "does not fit in memory");
}

static bool damaged(struct input_elf *input, const char *reason)
{
    return input_fail(input, ENOEXEC, "is damaged: %s", reason);
}

static bool holds(const struct input_elf *input, uint64_t offset, uint64_t size)
{
    return size == 0 || (offset <= input->size && size <= input->size - offset);
}

static uint64_t table_size(const struct input_elf *input, Elf_Type type, size_t count)
{
    return gelf_fsize(input->file.elf, type, count, EV_CURRENT);
}

static bool read_header(struct input_elf *input)
{
    if (input->size < SELFMAG || memcmp(input->bytes, ELFMAG, SELFMAG) != 0)
        return input_fail(input, ENOEXEC, "is not an ELF file");
    GElf_Ehdr *header = &input->header;
    if (!elf_file_open_in_place(&input->file, (void *)input->bytes, input->size) ||
        !gelf_getehdr(input->file.elf, header))
        return damaged(input, "its ELF header is invalid or cut short");
    if (header->e_ident[EI_DATA] != ELFDATA2LSB)
        return input_fail(input, ENOEXEC, "is big-endian, which is not supported");
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
        return input_fail(input, ENOEXEC, "is not an executable or a shared library");
    if (header->e_shoff == 0)
        return input_fail(input, ENODATA, "has nothing to embed: it has no sections");
    if (header->e_shnum == 0 || header->e_shnum > MAX_SECTIONS)
        return input_fail(input, ENOEXEC, "has more than %d sections", MAX_SECTIONS);

    input->address_size = table_size(input, ELF_T_ADDR, 1);
    input->section_count = header->e_shnum;
    input->segment_count = header->e_phnum;
    if (!holds(input, header->e_shoff, table_size(input, ELF_T_SHDR, header->e_shnum)) ||
        !holds(input, header->e_phoff, table_size(input, ELF_T_PHDR, header->e_phnum)))
        return damaged(input, "it is cut short");
    return true;
}

static bool read_segments(struct input_elf *input)
{
    if (input->segment_count == 0)
        return input_fail(input, ENOEXEC, "has no segments, so it cannot be loaded");
    if (input->header.e_phentsize != table_size(input, ELF_T_PHDR, 1) ||
        input->header.e_phoff < table_size(input, ELF_T_EHDR, 1))
        return damaged(input, "its program headers are invalid");
    input->segments = calloc(input->segment_count, sizeof *input->segments);
    if (!input->segments)
        return input_out_of_memory(input);
    for (size_t i = 0; i < input->segment_count; i++) {
        GElf_Phdr *segment = &input->segments[i];
        if (!gelf_getphdr(input->file.elf, (int)i, segment))
            return damaged(input, elf_errmsg(-1));
        if (!holds(input, segment->p_offset, segment->p_filesz))
            return damaged(input, "a segment lies past its end");
    }
    return true;
}

static bool read_section(struct input_elf *input, size_t index)
{
    struct input_section *section = &input->sections[index];
    GElf_Shdr *header = &section->header;
    if (!gelf_getshdr(elf_getscn(input->file.elf, index), header))
        return damaged(input, elf_errmsg(-1));
    section->name = elf_strptr(input->file.elf, input->header.e_shstrndx, header->sh_name);
    if (!section->name)
        return damaged(input, "a section's name is missing");
    if (!holds(input, header->sh_offset, section_size_in_file(header)))
        return input_fail(input, ENOEXEC, "is damaged: section %zu lies past its end", index);
    if (header->sh_link >= input->section_count ||
        (!(header->sh_flags & SHF_ALLOC) && header->sh_addralign > input->size))
        return input_fail(input, ENOEXEC, "is damaged: section %zu has an invalid header", index);
    if (!section_is_code(header))
        return true;
    if (header->sh_type == SHT_NOBITS && strcmp(section->name, ".text") == 0)
        return input_fail(input, ENOEXEC, "is a separate debug file: it holds no code");
    struct code_range range = {header->sh_addr, header->sh_addr + header->sh_size};
    if (range.start < range.end)
        sink_bytes(&input->code, &range, sizeof range);
    return true;
}

static bool read_sections(struct input_elf *input)
{
    input->sections = calloc(input->section_count, sizeof *input->sections);
    if (!input->sections)
        return input_out_of_memory(input);
    input->sections[0].name = "";
    for (size_t i = 1; i < input->section_count; i++)
        if (!read_section(input, i))
            return false;
    code_ranges_sort(&input->code);
    return !input->code.failed || input_out_of_memory(input);
}

static uint64_t later_end(uint64_t end, uint64_t offset, uint64_t size)
{
    return size && offset + size > end ? offset + size : end;
}

/* Self-extracting programs and signed files keep data after the ELF file, where they find it by
 * offsets that stripping would change. Sections that overlap would multiply the output's size. */
static bool check_extent(struct input_elf *input)
{
    const GElf_Ehdr *header = &input->header;
    uint64_t end = later_end(0, header->e_shoff, table_size(input, ELF_T_SHDR, header->e_shnum));
    end = later_end(end, header->e_phoff, table_size(input, ELF_T_PHDR, header->e_phnum));
    for (size_t i = 0; i < input->segment_count; i++)
        end = later_end(end, input->segments[i].p_offset, input->segments[i].p_filesz);
    uint64_t total = 0;
    for (size_t i = 1; i < input->section_count; i++) {
        const GElf_Shdr *section = &input->sections[i].header;
        end = later_end(end, section->sh_offset, section_size_in_file(section));
        total += section_size_in_file(section);
    }
    if (total > input->size)
        return damaged(input, "its sections overlap");
    for (size_t i = end; i < input->size; i++)
        if (input->bytes[i] != 0)
            return input_fail(input, ENOEXEC,
                              "has %zu bytes of other data appended, which stripping would lose",
                              (size_t)(input->size - end));
    return true;
}

bool input_open(struct input_elf *input)
{
    return read_header(input) && read_sections(input) && read_segments(input) &&
           check_extent(input);
}

void input_close(struct input_elf *input)
{
    sink_free(&input->code);
    free(input->sections);
    free(input->segments);
    elf_file_close(&input->file);
}

size_t input_find_typed(const struct input_elf *input, GElf_Word type)
{
    for (size_t i = 1; i < input->section_count; i++)
        if (input->sections[i].header.sh_type == type)
            return i;
    return 0;
}

struct byte_sink input_copy_debug_section(struct input_elf *input, const char *kind)
{
    struct byte_sink copy = {0};
    Elf_Scn *section = elf_file_debug_section(&input->file, kind);
    struct cursor bytes = section_contents(&input->file, section, SIZE_MAX);
    if (!bytes.failed)
        sink_bytes(&copy, bytes.at, cursor_left(&bytes));
    else if (section)
        input_fail(input, ENOEXEC,
                   "has a %s that cannot be decompressed; try objcopy --decompress-debug-sections",
                   input->sections[elf_ndxscn(section)].name);
    return copy;
}

static int compare_address_with_range(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const struct code_range *range = item;
    return address < range->start ? -1 : address >= range->end;
}

bool input_is_code(const struct input_elf *input, uint64_t address)
{
    return input->code.size &&
           bsearch(&address, input->code.bytes, SINK_COUNT(&input->code, struct code_range),
                   sizeof(struct code_range), compare_address_with_range);
}
