/* Hides the debug sections that naming never reads, and inflates and relocates the rest. */
#include "dwarf_sections.h"

#include "relocation_kinds.h"

#include <stdio.h>
#include <string.h>

/* `kind` is what follows ".debug_". GNU's older way to compress a section renames it. */
static Elf_Scn *find_section(const struct object_file *file, const char *kind)
{
    char name[sizeof ".zdebug_line_str"];
    snprintf(name, sizeof name, ".debug_%s", kind);
    Elf_Scn *section = object_file_section(file, name);
    snprintf(name, sizeof name, ".zdebug_%s", kind);
    return section ? section : object_file_section(file, name);
}

bool dwarf_sections_exist(const struct object_file *file)
{
    return find_section(file, "info") != NULL;
}

/* libdw inflates every section that it knows as soon as it opens a file. */
static void hide_unused_sections(const struct object_file *file)
{
    static const char *const unused[] = {
        ".debug_aranges", ".debug_frame", ".debug_loc",      ".debug_loclists",
        ".debug_macinfo", ".debug_macro", ".debug_pubnames",
    };
    for (size_t i = 0; i < sizeof unused / sizeof *unused; i++) {
        Elf_Scn *section = object_file_section(file, unused[i]);
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_COMPRESSED)) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        }
    }
}

static void inflate_used_sections(struct object_file *file)
{
    static const char *const used[] = {
        ".debug_info",   ".debug_abbrev",   ".debug_line", ".debug_line_str",    ".debug_str",
        ".debug_ranges", ".debug_rnglists", ".debug_addr", ".debug_str_offsets", ".debug_types",
    };
    for (size_t i = 0; i < sizeof used / sizeof *used; i++)
        object_file_inflate(file, object_file_section(file, used[i]));
}

static void apply_relocations(Elf *elf, Elf_Data *relocations, Elf_Data *symbols, Elf_Data *target)
{
    GElf_Ehdr file_header;
    if (!gelf_getehdr(elf, &file_header) || !target || !target->d_buf)
        return;
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        size_t size =
            absolute_relocation_size(file_header.e_machine, GELF_R_TYPE(relocation.r_info));
        GElf_Sym symbol;
        if (size > target->d_size || relocation.r_offset > target->d_size - size ||
            !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
            continue;
        GElf_Shdr home = {0};
        gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &home);
        uint64_t base = home.sh_flags & SHF_ALLOC ? home.sh_addr : 0;
        uint64_t value = base + symbol.st_value + (uint64_t)relocation.r_addend;
        memcpy((char *)target->d_buf + relocation.r_offset, &value, size);
    }
}

/* LLVM's JITs register an object file in which only the sections' addresses are filled in. */
static void relocate_debug_sections(Elf *elf)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header, target_header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
            continue;
        Elf_Scn *target = elf_getscn(elf, header.sh_info);
        if (!gelf_getshdr(target, &target_header) || target_header.sh_type != SHT_PROGBITS ||
            (target_header.sh_flags & (SHF_ALLOC | SHF_COMPRESSED)))
            continue;
        apply_relocations(elf, elf_getdata(section, NULL),
                          elf_getdata(elf_getscn(elf, header.sh_link), NULL),
                          elf_getdata(target, NULL));
    }
}

Dwarf *dwarf_sections_open(struct object_file *file)
{
    hide_unused_sections(file);
    inflate_used_sections(file);
    if (object_file_is_relocatable(file))
        relocate_debug_sections(file->elf);
    return dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

static struct cursor bytes_of(const struct object_file *file, const char *kind)
{
    const Elf_Data *data = elf_getdata(find_section(file, kind), NULL);
    return data && data->d_buf ? cursor_over(data->d_buf, data->d_size) : cursor_over("", 0);
}

struct line_sections dwarf_sections_of_lines(const struct object_file *file)
{
    return (struct line_sections){bytes_of(file, "line"), bytes_of(file, "line_str"),
                                  bytes_of(file, "str")};
}
