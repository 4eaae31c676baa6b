/* An ELF file's function symbols, sorted by address. */
#include "symbol_table.h"

#include "elf_sections.h"
#include "unwind/base/array.h"

#include <string.h>

/* The private library opens only 64-bit files, so their symbols can be read as arrays. */
struct symbol_source {
    const Elf64_Sym *symbols;
    size_t count;
    const Elf64_Versym *versions;
    size_t version_count;
    Elf *elf; /* null for a loaded module */
    uintptr_t bias;
};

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
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->is_unsized != b->is_unsized)
        return a->is_unsized ? 1 : -1;
    return alias_compare(&a->alias, &b->alias);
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

/* The table has its names already. */
static void add_functions(struct symbol_table *table, const struct symbol_source *source)
{
    for (size_t i = 0; i < source->count; i++) {
        const Elf64_Sym *entry = &source->symbols[i];
        int type = ELF64_ST_TYPE(entry->st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || entry->st_shndx == SHN_UNDEF ||
            entry->st_name >= table->names_size || !table->names[entry->st_name])
            continue;
        uintptr_t start = base_of(source->elf, entry, source->bias) + entry->st_value;
        struct symbol symbol = {
            .start = start,
            /* A symbol without a size vouches only for its first byte. */
            .end = start + (entry->st_size ? entry->st_size : 1),
            .alias = alias_of(entry, table->names + entry->st_name,
                              i < source->version_count ? source->versions[i] : 0),
            .is_unsized = entry->st_size == 0,
        };
        if (symbol.start < symbol.end && !ARRAY_APPEND(table->symbols, table->count, symbol))
            break;
    }
    sort_and_drop_aliases(table);
}

void symbol_table_read(struct symbol_table *table, Elf *elf, uintptr_t bias)
{
    struct elf_symbols data;
    if ((!elf_symbols_open(&data, elf, SHT_SYMTAB) && !elf_symbols_open(&data, elf, SHT_DYNSYM)) ||
        !(table->names = malloc(data.names->d_size)))
        return;
    table->names_size = data.names->d_size;
    memcpy(table->names, data.names->d_buf, table->names_size);
    struct symbol_source source = {.symbols = data.symbols->d_buf,
                                   .count = data.symbols->d_size / sizeof(Elf64_Sym),
                                   .elf = elf,
                                   .bias = bias};
    if (data.versions) {
        source.versions = data.versions->d_buf;
        source.version_count = data.versions->d_size / sizeof(Elf64_Versym);
    }
    add_functions(table, &source);
}

/* Null if it cannot be read. */
static void *copy_of(const void *from, size_t size)
{
    void *copy = from && size - 1 < LARGEST_SECTION ? malloc(size) : NULL;
    if (copy && memory_copy(copy, (uintptr_t)from, size))
        return copy;
    free(copy);
    return NULL;
}

void symbol_table_read_loaded(struct symbol_table *table, const struct dynamic_table *loaded)
{
    size_t count = dynamic_table_size(loaded);
    Elf64_Sym *symbols = copy_of(loaded->symbols, count * sizeof *symbols);
    Elf64_Versym *versions = copy_of(loaded->versions, count * sizeof *versions);
    if (symbols && (table->names = copy_of(loaded->strings, loaded->strings_size))) {
        table->names_size = loaded->strings_size;
        table->names[table->names_size - 1] = '\0';
        add_functions(table, &(struct symbol_source){symbols, count, versions, versions ? count : 0,
                                                     .bias = loaded->bias});
    }
    free(versions);
    free(symbols);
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
        *found = (struct found_symbol){symbol->alias.name, symbol->start};
    return symbol != NULL;
}

uintptr_t elf_find_definition(Elf *elf, const char *name)
{
    struct elf_symbols data;
    if (!elf_symbols_open(&data, elf, SHT_SYMTAB))
        return 0;
    const Elf64_Sym *symbols = data.symbols->d_buf;
    for (size_t i = 0; i < data.symbols->d_size / sizeof *symbols; i++)
        if ((ELF64_ST_TYPE(symbols[i].st_info) == STT_OBJECT ||
             ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC) &&
            symbols[i].st_shndx != SHN_UNDEF && symbols[i].st_name < data.names->d_size &&
            strcmp((const char *)data.names->d_buf + symbols[i].st_name, name) == 0)
            return symbols[i].st_value;
    return 0;
}
