/* Opens an ELF file's symbol tables, and chooses among the names of one function. */
#include "elf_symbols.h"

#include "dynamic_table.h"

#include <stdint.h>
#include <string.h>

/* The first section of that type, if its bytes can be read as `data_type`. */
static Elf_Data *find_section(Elf *elf, GElf_Word type, Elf_Type data_type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, header) || header->sh_type != type)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        return data && data->d_buf && data->d_type == data_type ? data : NULL;
    }
    return NULL;
}

bool elf_symbols_open(struct elf_symbols *table, Elf *elf, GElf_Word type)
{
    GElf_Shdr header;
    Elf_Data *symbols = find_section(elf, type, ELF_T_SYM, &header);
    if (!symbols)
        return false;
    Elf_Data *names = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
    Elf_Data *versions =
        type == SHT_DYNSYM ? find_section(elf, SHT_GNU_versym, ELF_T_HALF, &header) : NULL;
    *table = (struct elf_symbols){symbols, names, versions};
    return names && names->d_buf && names->d_size &&
           ((const char *)names->d_buf)[names->d_size - 1] == '\0';
}

struct alias alias_of(const GElf_Sym *symbol, const char *name, GElf_Versym version)
{
    return (struct alias){.name = name,
                          .is_local = GELF_ST_BIND(symbol->st_info) == STB_LOCAL,
                          .is_old_version = version & VERSION_HIDDEN};
}

/* In .symtab the version is part of the name: "cfree@GLIBC_2.2.5", but "free@@GLIBC_2.2.5". */
static bool is_obsolete(const struct alias *alias)
{
    const char *version = strchr(alias->name, '@');
    return alias->is_old_version || (version && version[1] != '@');
}

/* glibc calls its own functions through aliases with this prefix, which no source shows. */
static size_t obscurity(const char *name)
{
    return strncmp(name, "__GI_", strlen("__GI_")) == 0 ? SIZE_MAX : strspn(name, "_");
}

int alias_compare(const struct alias *a, const struct alias *b)
{
    const size_t faults[][2] = {
        {a->is_local, b->is_local},
        {is_obsolete(a), is_obsolete(b)},
        {obscurity(a->name), obscurity(b->name)},
        {strcspn(a->name, "@"), strcspn(b->name, "@")},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        if (faults[i][0] != faults[i][1])
            return faults[i][0] < faults[i][1] ? -1 : 1;
    return strcmp(a->name, b->name);
}
