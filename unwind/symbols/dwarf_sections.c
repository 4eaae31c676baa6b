/* Hides the debug sections that naming never reads, and inflates and relocates the rest. */
#include "dwarf_sections.h"

#include "unwind/elf/section_contents.h"

bool dwarf_sections_exist(const struct elf_file *file)
{
    return elf_file_debug_section(file, "info") != NULL;
}

/* libdw inflates every section that it knows as soon as it opens a file. */
static void hide_unused_sections(const struct elf_file *file)
{
    static const char *const unused[] = {
        ".debug_aranges", ".debug_frame", ".debug_loc",      ".debug_loclists",
        ".debug_macinfo", ".debug_macro", ".debug_pubnames",
    };
    for (size_t i = 0; i < sizeof unused / sizeof *unused; i++) {
        Elf_Scn *section = elf_file_section(file, unused[i], NULL);
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_COMPRESSED)) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        }
    }
}

static void inflate_used_sections(struct elf_file *file)
{
    static const char *const used[] = {"info",   "abbrev",   "line", "line_str",    "str",
                                       "ranges", "rnglists", "addr", "str_offsets", "types"};
    for (size_t i = 0; i < sizeof used / sizeof *used; i++)
        section_contents(file, elf_file_debug_section(file, used[i]), SIZE_MAX);
}

/* How many bytes receive the symbol's address plus the addend; 0 for any other kind. It is the
 * file's processor that counts, not this one. */
static size_t absolute_relocation_size(unsigned machine, uint64_t type)
{
    switch (machine) {
    case EM_X86_64:
        return type == R_X86_64_64 ? 8 : type == R_X86_64_32 ? 4 : 0;
    case EM_AARCH64:
        return type == R_AARCH64_ABS64 ? 8 : type == R_AARCH64_ABS32 ? 4 : 0;
    default:
        return 0;
    }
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

Dwarf *dwarf_sections_open(struct elf_file *file)
{
    hide_unused_sections(file);
    inflate_used_sections(file);
    if (elf_file_is_relocatable(file))
        relocate_debug_sections(file->elf);
    return dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

static struct cursor bytes_of(struct elf_file *file, const char *kind)
{
    struct cursor bytes = section_contents(file, elf_file_debug_section(file, kind), SIZE_MAX);
    return bytes.failed ? cursor_over("", 0) : bytes;
}

struct line_sections dwarf_sections_of_lines(struct elf_file *file)
{
    return (struct line_sections){bytes_of(file, "line"), bytes_of(file, "line_str"),
                                  bytes_of(file, "str")};
}
