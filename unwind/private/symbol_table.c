/* An ELF file's function symbols, sorted by address. */
#include "symbol_table.h"

#include "array.h"

#include <gelf.h>
#include <limits.h>
#include <string.h>

/* A symbol section with its strings. */
struct symbol_section {
    Elf_Data *symbols, *names;
};

static bool open_section(Elf *elf, GElf_Word type, struct symbol_section *found)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != type)
            continue;
        found->symbols = elf_getdata(section, NULL);
        found->names = elf_rawdata(elf_getscn(elf, header.sh_link), NULL);
        return found->symbols && found->symbols->d_buf && found->names && found->names->d_buf &&
               found->names->d_size &&
               ((const char *)found->names->d_buf)[found->names->d_size - 1] == '\0';
    }
    return false;
}

/* Public names before weak and local ones, and `read` before `__read`. */
static uint8_t rank_of(const GElf_Sym *symbol, const char *name)
{
    bool is_glibc_alias = strncmp(name, "__GI_", strlen("__GI_")) == 0;
    size_t underscores = is_glibc_alias ? 3 : strspn(name, "_");
    return (uint8_t)((GELF_ST_BIND(symbol->st_info) == STB_LOCAL ? 4 : 0) +
                     (underscores < 3 ? underscores : 3));
}

/* In an object file, as JITs register them, a symbol counts from its section. */
static uintptr_t base_of(Elf *elf, const GElf_Sym *symbol, uintptr_t bias)
{
    GElf_Ehdr file;
    GElf_Shdr section;
    if (gelf_getehdr(elf, &file) && file.e_type == ET_REL && symbol->st_shndx < SHN_LORESERVE &&
        gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) &&
        symbol->st_value < section.sh_addr)
        return section.sh_addr;
    return bias;
}

static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start) : a->rank - b->rank;
}

static void sort_and_drop_aliases(struct symbol_table *table)
{
    if (!table->count)
        return;
    qsort(table->symbols, table->count, sizeof *table->symbols, compare_symbols);
    size_t kept = 1;
    for (size_t i = 1; i < table->count; i++)
        if (table->symbols[i].start >= table->symbols[kept - 1].end)
            table->symbols[kept++] = table->symbols[i];
    table->count = kept;
}

void symbol_table_read(struct symbol_table *table, Elf *elf, uintptr_t bias)
{
    struct symbol_section section;
    if ((!open_section(elf, SHT_SYMTAB, &section) && !open_section(elf, SHT_DYNSYM, &section)) ||
        !(table->names = malloc(section.names->d_size)))
        return;
    table->names_size = section.names->d_size;
    memcpy(table->names, section.names->d_buf, table->names_size);

    GElf_Sym entry;
    for (int i = 0; i < INT_MAX && gelf_getsym(section.symbols, i, &entry); i++) {
        int type = GELF_ST_TYPE(entry.st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || entry.st_shndx == SHN_UNDEF ||
            entry.st_name >= table->names_size || !table->names[entry.st_name])
            continue;
        uintptr_t start = base_of(elf, &entry, bias) + entry.st_value;
        /* A symbol without a size vouches only for its first byte. */
        struct symbol symbol = {start, start + (entry.st_size ? entry.st_size : 1), entry.st_name,
                                rank_of(&entry, table->names + entry.st_name)};
        symbol.rank |= entry.st_size ? 0 : 0x80;
        if (symbol.start < symbol.end && !ARRAY_APPEND(table->symbols, table->count, symbol))
            break;
    }
    sort_and_drop_aliases(table);
}

void symbol_table_free(struct symbol_table *table)
{
    free(table->symbols);
    free(table->names);
    *table = (struct symbol_table){0};
}

static int compare_with_symbol(const void *key, const void *element)
{
    uintptr_t address = *(const uintptr_t *)key;
    const struct symbol *symbol = element;
    return address < symbol->start ? -1 : address >= symbol->end;
}

bool symbol_table_find(const struct symbol_table *table, uintptr_t address,
                       struct found_symbol *found)
{
    const struct symbol *symbol = table->count ? bsearch(&address, table->symbols, table->count,
                                                         sizeof *symbol, compare_with_symbol)
                                               : NULL;
    if (symbol)
        *found = (struct found_symbol){table->names + symbol->name, symbol->start};
    return symbol != NULL;
}

uintptr_t elf_find_variable(Elf *elf, const char *name)
{
    struct symbol_section section;
    if (!open_section(elf, SHT_SYMTAB, &section))
        return 0;
    GElf_Sym entry;
    for (int i = 0; i < INT_MAX && gelf_getsym(section.symbols, i, &entry); i++)
        if (GELF_ST_TYPE(entry.st_info) == STT_OBJECT && entry.st_shndx != SHN_UNDEF &&
            entry.st_name < section.names->d_size &&
            strcmp((const char *)section.names->d_buf + entry.st_name, name) == 0)
            return entry.st_value;
    return 0;
}
