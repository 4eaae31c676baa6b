/* Reads an ELF file's symbol tables, and chooses among the names of one function. */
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

bool elf_symbols_open(struct elf_symbols *table, const struct elf_file *file, GElf_Word type)
{
    GElf_Shdr header;
    Elf_Data *symbols = find_section(file->elf, type, ELF_T_SYM, &header);
    Elf_Data *names = symbols ? elf_getdata(elf_getscn(file->elf, header.sh_link), NULL) : NULL;
    if (!names || !names->d_buf || !names->d_size)
        return false;
    size_t count = symbols->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
    Elf_Data *versions =
        type == SHT_DYNSYM ? find_section(file->elf, SHT_GNU_versym, ELF_T_HALF, &header) : NULL;
    *table = (struct elf_symbols){type, count, symbols, versions, names->d_buf, names->d_size};
    return table->names[table->names_size - 1] == '\0';
}

const char *elf_symbols_get(const struct elf_symbols *table, size_t number, GElf_Sym *symbol)
{
    return gelf_getsym(table->symbols, (int)number, symbol) && symbol->st_name < table->names_size
               ? table->names + symbol->st_name
               : NULL;
}

uintptr_t elf_symbols_find_definition(const struct elf_file *file, const char *name)
{
    struct elf_symbols table;
    if (!elf_symbols_open(&table, file, SHT_SYMTAB))
        return 0;
    for (size_t i = 1; i < table.count; i++) {
        GElf_Sym symbol;
        const char *own = elf_symbols_get(&table, i, &symbol);
        if (own && symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) != STT_FILE &&
            GELF_ST_TYPE(symbol.st_info) != STT_GNU_IFUNC && strcmp(own, name) == 0)
            return symbol.st_value;
    }
    return 0;
}

const char *elf_symbols_find_variable(const struct elf_file *file, uint64_t address)
{
    struct elf_symbols table;
    if (!file->elf || (!elf_symbols_open(&table, file, SHT_SYMTAB) &&
                       !elf_symbols_open(&table, file, SHT_DYNSYM)))
        return NULL;
    for (size_t i = 1; i < table.count; i++) {
        GElf_Sym symbol;
        const char *name = elf_symbols_get(&table, i, &symbol);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT &&
            address - symbol.st_value < symbol.st_size)
            return name;
    }
    return NULL;
}

bool elf_symbol_may_be_function(const GElf_Sym *symbol, const char *name)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    /* Neither ARM's "$t" marks nor an assembler's ".L" labels are. */
    bool is_label = type == STT_NOTYPE && name[0] != '$' && name[0] != '.';
    return (type == STT_FUNC || type == STT_GNU_IFUNC || is_label) &&
           symbol->st_shndx != SHN_UNDEF && name[0];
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
