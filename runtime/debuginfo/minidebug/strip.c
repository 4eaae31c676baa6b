/* Copies a file without its symbol table and debug sections. */
#include "strip.h"

#include <stdlib.h>
#include <string.h>

/* Linkers put all segments first. But patchelf and BOLT add segments after the debug sections, and
 * sections after the symbol table, so both offsets and indexes may have to move down. */
struct plan {
    const struct input_elf *input;
    GElf_Section *indexes;     /* each section's new one, or 0 if it is dropped */
    GElf_Section null_symbols; /* the index for add_null_symbols, or 0 if there is a .dynsym */
    uint64_t hole_end;         /* what lies at or after this offset... */
    uint64_t hole_size;        /* ...moves down by so much */
};

static bool has_debug_name(const char *name)
{
    static const char *const prefixes[] = {".debug",     ".zdebug",        ".stab",
                                           ".gdb_index", ".gnu_debugdata", ".gnu_debugaltlink"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static bool is_kept(const struct input_elf *input, size_t index, size_t symbols)
{
    const GElf_Shdr *header = &input->sections[index].header;
    if (header->sh_flags & SHF_ALLOC)
        return true;
    bool serves_symbols = symbols && (index == symbols || header->sh_link == symbols ||
                                      index == input->sections[symbols].header.sh_link);
    return !serves_symbols && index != input->header.e_shstrndx && header->sh_type != SHT_NULL &&
           !has_debug_name(input->sections[index].name);
}

static void number_sections(struct plan *plan)
{
    const struct input_elf *input = plan->input;
    size_t symbols = input_find_typed(input, SHT_SYMTAB);
    GElf_Section next = 1;
    for (size_t i = 1; i < input->section_count; i++)
        plan->indexes[i] = is_kept(input, i, symbols) ? next++ : 0;
    if (!input_find_typed(input, SHT_DYNSYM))
        plan->null_symbols = next;
}

/* A part of the file whose place the loader depends on. */
struct extent {
    uint64_t offset;
    uint64_t size;
};

static void add_extent(struct byte_sink *extents, uint64_t offset, uint64_t size)
{
    if (size)
        sink_bytes(extents, &(struct extent){offset, size}, sizeof(struct extent));
}

static int compare_extents(const void *a, const void *b)
{
    return order_of(((const struct extent *)a)->offset, ((const struct extent *)b)->offset);
}

/* An array of extents, by offset. */
static struct byte_sink list_extents(const struct input_elf *input)
{
    struct byte_sink extents = {0};
    add_extent(&extents, 0, gelf_fsize(input->file.elf, ELF_T_EHDR, 1, EV_CURRENT));
    add_extent(&extents, input->header.e_phoff, input->segment_count * input->header.e_phentsize);
    for (size_t i = 0; i < input->segment_count; i++)
        add_extent(&extents, input->segments[i].p_offset, input->segments[i].p_filesz);
    for (size_t i = 1; i < input->section_count; i++) {
        const GElf_Shdr *header = &input->sections[i].header;
        if (header->sh_flags & SHF_ALLOC)
            add_extent(&extents, header->sh_offset, section_size_in_file(header));
    }
    sink_sort(&extents, sizeof(struct extent), compare_extents);
    return extents;
}

static uint64_t load_alignment(const struct input_elf *input)
{
    uint64_t alignment = 4096; /* no system has smaller pages */
    for (size_t i = 0; i < input->segment_count; i++)
        if (input->segments[i].p_type == PT_LOAD && input->segments[i].p_align > alignment)
            alignment = input->segments[i].p_align;
    return alignment;
}

/* Finds the largest gap that can close by whole pages. The program headers stay where they are,
 * because Linux before 5.18 takes their address from their offset. */
static void find_hole(struct plan *plan, const struct extent *extents, size_t count)
{
    uint64_t alignment = load_alignment(plan->input), end = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t gap = extents[i].offset > end ? extents[i].offset - end : 0;
        gap -= gap % alignment;
        if (gap > plan->hole_size && extents[i].offset > plan->input->header.e_phoff) {
            plan->hole_end = extents[i].offset;
            plan->hole_size = gap;
        }
        if (extents[i].offset + extents[i].size > end)
            end = extents[i].offset + extents[i].size;
    }
}

static uint64_t moved(const struct plan *plan, uint64_t offset)
{
    return offset >= plan->hole_end ? offset - plan->hole_size : offset;
}

/* Copies each byte of the extents once, with zeros between them. */
static void copy_extents(const struct plan *plan, const struct extent *extents, size_t count,
                         struct byte_sink *out)
{
    for (size_t i = 0; i < count && !out->failed; i++) {
        uint64_t start = moved(plan, extents[i].offset), end = start + extents[i].size;
        if (start > out->size) {
            size_t gap = start - out->size;
            void *zeros = sink_extend(out, gap);
            if (!zeros)
                return;
            memset(zeros, 0, gap);
        }
        if (end > out->size)
            sink_bytes(out, plan->input->bytes + extents[i].offset + (out->size - start),
                       end - out->size);
    }
}

static void move_segments(const struct plan *plan, uint8_t *out)
{
    const struct input_elf *input = plan->input;
    size_t field = input->address_size == sizeof(Elf64_Off) ? offsetof(Elf64_Phdr, p_offset)
                                                            : offsetof(Elf32_Phdr, p_offset);
    for (size_t i = 0; i < input->segment_count; i++) {
        uint64_t offset = moved(plan, input->segments[i].p_offset);
        memcpy(out + input->header.e_phoff + i * input->header.e_phentsize + field, &offset,
               input->address_size);
    }
}

static void renumber_symbols(const struct plan *plan, uint8_t *out)
{
    const struct input_elf *input = plan->input;
    const GElf_Shdr *table = &input->sections[input_find_typed(input, SHT_DYNSYM)].header;
    if (!(table->sh_flags & SHF_ALLOC))
        return;
    size_t size = gelf_fsize(input->file.elf, ELF_T_SYM, 1, EV_CURRENT);
    size_t field =
        size == sizeof(Elf64_Sym) ? offsetof(Elf64_Sym, st_shndx) : offsetof(Elf32_Sym, st_shndx);
    for (size_t i = 0; i < table->sh_size / size; i++) {
        uint8_t *at = out + moved(plan, table->sh_offset) + i * size + field;
        GElf_Section index;
        memcpy(&index, at, sizeof index);
        /* 0 would make the symbol undefined. */
        if (index < input->section_count && plan->indexes[index])
            memcpy(at, &plan->indexes[index], sizeof index);
    }
}

static struct byte_sink copy_segments(struct plan *plan)
{
    struct byte_sink array = list_extents(plan->input);
    struct byte_sink out = {.failed = array.failed};
    const struct extent *extents = (const struct extent *)array.bytes;
    find_hole(plan, extents, SINK_COUNT(&array, struct extent));
    copy_extents(plan, extents, SINK_COUNT(&array, struct extent), &out);
    sink_free(&array);
    if (out.bytes && !out.failed) {
        move_segments(plan, out.bytes);
        renumber_symbols(plan, out.bytes);
    }
    return out;
}

/* Such as RISC-V's attributes, which have a segment although they are not loaded. */
static bool has_own_segment(const struct input_elf *input, const GElf_Shdr *header)
{
    for (size_t i = 0; i < input->segment_count; i++)
        if (input->segments[i].p_offset == header->sh_offset &&
            input->segments[i].p_filesz >= header->sh_size)
            return true;
    return false;
}

/* A static program's relocations name no symbol, yet must refer to a table of them. It is not of
 * .symtab's type, or libdw would look no further. */
static void add_null_symbols(const struct plan *plan, struct elf_writer *writer)
{
    static const Elf64_Sym zeros;
    size_t size = gelf_fsize(plan->input->file.elf, ELF_T_SYM, 1, EV_CURRENT);
    GElf_Shdr table = {.sh_type = SHT_DYNSYM,
                       .sh_size = size,
                       .sh_link = plan->null_symbols + 1U,
                       .sh_info = 1,
                       .sh_addralign = plan->input->address_size,
                       .sh_entsize = size};
    GElf_Shdr strings = {.sh_type = SHT_STRTAB, .sh_size = 1, .sh_addralign = 1};
    elf_writer_add(writer, ".nullsym", table, &zeros);
    elf_writer_add(writer, ".nullstr", strings, "");
}

static bool is_relocations(const GElf_Shdr *header)
{
    return header->sh_type == SHT_REL || header->sh_type == SHT_RELA;
}

/* Returns whether the section needs add_null_symbols. */
static bool copy_section(const struct plan *plan, size_t index, struct elf_writer *writer)
{
    const struct input_elf *input = plan->input;
    GElf_Shdr header = input->sections[index].header;
    bool stays = (header.sh_flags & SHF_ALLOC) || has_own_segment(input, &header);
    const void *data =
        stays || !section_size_in_file(&header) ? NULL : input->bytes + header.sh_offset;
    header.sh_offset = stays ? moved(plan, header.sh_offset) : writer->file.size;

    bool lost_symbols = is_relocations(&header) && header.sh_link && !plan->indexes[header.sh_link];
    header.sh_link = lost_symbols ? plan->null_symbols : plan->indexes[header.sh_link];
    bool info_is_index = (header.sh_flags & SHF_INFO_LINK) || is_relocations(&header);
    if (info_is_index && header.sh_info < input->section_count)
        header.sh_info = plan->indexes[header.sh_info];
    elf_writer_add(writer, input->sections[index].name, header, data);
    return lost_symbols && plan->null_symbols;
}

void strip_into(const struct input_elf *input, struct elf_writer *writer)
{
    struct plan plan = {input, .indexes = calloc(input->section_count, sizeof *plan.indexes)};
    if (!plan.indexes) {
        elf_writer_start_after(writer, &input->header, (struct byte_sink){.failed = true});
        return;
    }
    number_sections(&plan);
    elf_writer_start_after(writer, &input->header, copy_segments(&plan));
    bool needs_null_symbols = false;
    for (size_t i = 1; i < input->section_count; i++)
        if (plan.indexes[i])
            needs_null_symbols |= copy_section(&plan, i, writer);
    if (needs_null_symbols)
        add_null_symbols(&plan, writer);
    free(plan.indexes);
}
