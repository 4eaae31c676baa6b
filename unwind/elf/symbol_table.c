/* Indexes symbol tables. Names are not compared until an address needs them. */
#include "symbol_table.h"

#include "section_contents.h"
#include "unwind/base/array.h"

/* Where the symbols of one table come from. */
struct symbol_source {
    Elf *elf; /* null for a loaded module */
    uintptr_t bias;
    bool is_complete; /* it is .symtab, so a function ends before the next symbol */
    bool is_relocatable;
    bool has_thumb_bit;
};

/* Finds the code that `symbol` covers. Without a size, that is the rest of its section for now, or
 * only its first byte if the table may lack the next function. */
static bool find_extent(const struct symbol_source *source, const GElf_Sym *symbol,
                        struct indexed_range *extent)
{
    GElf_Shdr section = {0};
    if (symbol->st_shndx < SHN_LORESERVE && source->elf)
        gelf_getshdr(elf_getscn(source->elf, symbol->st_shndx), &section);
    bool is_in_code = section.sh_flags & SHF_EXECINSTR;
    if (GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE && !is_in_code)
        return false;

    uint64_t start = symbol->st_value & ~(uint64_t)source->has_thumb_bit;
    /* In an object file, as JITs register them, a symbol may count from its section. */
    if (source->is_relocatable && start < section.sh_addr)
        start += section.sh_addr;
    uint64_t size = symbol->st_size;
    if (!size && source->is_complete && is_in_code && start >= section.sh_addr)
        size = section.sh_addr + section.sh_size - start;
    else if (!size)
        size = GELF_ST_TYPE(symbol->st_info) != STT_NOTYPE;
    extent->start = source->bias + start;
    extent->end = extent->start + size;
    return extent->start < extent->end;
}

static void add_symbol(struct symbol_table *table, const struct symbol_source *source,
                       const GElf_Sym *symbol, const char *name, GElf_Versym version)
{
    bool is_local_label = GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE && !symbol->st_size &&
                          GELF_ST_BIND(symbol->st_info) == STB_LOCAL;
    struct indexed_range extent;
    size_t number = table->by_address.count;
    if (name && elf_symbol_may_be_function(symbol, name) && !is_local_label &&
        find_extent(source, symbol, &extent) &&
        array_grow(&table->symbols, number, sizeof *table->symbols) &&
        range_index_add(&table->by_address, extent.start, extent.end, (uint32_t)number))
        table->symbols[number] =
            (struct function_symbol){alias_of(symbol, name, version), symbol->st_size == 0};
}

static void add_section(struct symbol_table *table, const struct elf_file *file,
                        const struct elf_symbols *section, uintptr_t bias)
{
    GElf_Ehdr header = {0};
    gelf_getehdr(file->elf, &header);
    struct symbol_source source = {file->elf, bias, section->type == SHT_SYMTAB,
                                   header.e_type == ET_REL, header.e_machine == EM_ARM};
    for (size_t i = 1; i < section->count; i++) {
        GElf_Sym symbol;
        GElf_Versym version = 0;
        const char *name = elf_symbols_get(section, i, &symbol);
        gelf_getversym(section->versions, (int)i, &version);
        add_symbol(table, &source, &symbol, name, version);
    }
}

/* Ends each unsized symbol at the next symbol, and empties one that lies in a sized function. */
static bool limit_unsized(struct symbol_table *table)
{
    struct indexed_range *ranges = table->by_address.ranges;
    size_t count = table->by_address.count;
    uint64_t sized_end = 0;
    bool changed = false;
    for (size_t first = 0, next = 0; first < count; first = next) {
        for (; next < count && ranges[next].start == ranges[first].start; next++)
            if (!table->symbols[ranges[next].value].is_unsized && ranges[next].end > sized_end)
                sized_end = ranges[next].end;
        for (struct indexed_range *range = &ranges[first]; range < &ranges[next]; range++) {
            if (!table->symbols[range->value].is_unsized)
                continue;
            changed = true;
            if (range->start < sized_end)
                range->end = range->start;
            else if (next < count && ranges[next].start < range->end)
                range->end = ranges[next].start;
        }
    }
    return changed;
}

static void finish(struct symbol_table *table)
{
    range_index_sort(&table->by_address);
    if (limit_unsized(table))
        range_index_sort(&table->by_address);
}

void symbol_table_read(struct symbol_table *table, const struct elf_file *one,
                       const struct elf_file *other)
{
    const struct elf_file *files[] = {one, other};
    for (size_t i = 0; i < 2; i++) {
        struct elf_symbols section;
        if (elf_symbols_open(&section, files[i], SHT_DYNSYM))
            add_section(table, files[i], &section, 0);
        if (elf_symbols_open(&section, files[i], SHT_SYMTAB))
            add_section(table, files[i], &section, 0);
    }
    finish(table);
}

void symbol_table_copy(struct symbol_table *table, const struct elf_file *file, uintptr_t bias)
{
    struct elf_symbols section;
    if ((!elf_symbols_open(&section, file, SHT_SYMTAB) &&
         !elf_symbols_open(&section, file, SHT_DYNSYM)) ||
        !(table->copied_names = malloc(section.names_size)))
        return;
    section.names = memcpy(table->copied_names, section.names, section.names_size);
    add_section(table, file, &section, bias);
    finish(table);
}

/* Null if it cannot be read. */
static void *copy_of(const struct dynamic_table *loaded, const void *from, size_t size)
{
    void *copy = from && size - 1 < LARGEST_SECTION ? malloc(size) : NULL;
    if (copy && (loaded->copy ?: memory_copy)(copy, (uintptr_t)from, size))
        return copy;
    free(copy);
    return NULL;
}

void symbol_table_copy_loaded(struct symbol_table *table, const struct dynamic_table *loaded)
{
    size_t count = dynamic_table_size(loaded), names_size = loaded->strings_size;
    Elf64_Sym *symbols = copy_of(loaded, loaded->symbols, count * sizeof *symbols);
    Elf64_Versym *versions = copy_of(loaded, loaded->versions, count * sizeof *versions);
    if (symbols && (table->copied_names = copy_of(loaded, loaded->strings, names_size))) {
        table->copied_names[names_size - 1] = '\0';
        for (size_t i = 0; i < count; i++)
            if (symbols[i].st_name < names_size)
                add_symbol(table, &(struct symbol_source){.bias = loaded->bias}, &symbols[i],
                           table->copied_names + symbols[i].st_name, versions ? versions[i] : 0);
        finish(table);
    }
    free(versions);
    free(symbols);
}

void symbol_table_free(struct symbol_table *table)
{
    free(table->symbols);
    free(table->copied_names);
    range_index_free(&table->by_address);
    *table = (struct symbol_table){0};
}

bool symbol_table_find(const struct symbol_table *table, uintptr_t address,
                       struct found_symbol *found)
{
    const struct indexed_range *range = range_index_find(&table->by_address, address);
    if (!range)
        return false;
    /* The function's other names have the same range, and are sorted just before this one. */
    const struct alias *best = &table->symbols[range->value].alias;
    for (const struct indexed_range *other = range; other > table->by_address.ranges;) {
        other--;
        if (other->start != range->start || other->end != range->end)
            break;
        if (alias_compare(&table->symbols[other->value].alias, best) < 0)
            best = &table->symbols[other->value].alias;
    }
    *found = (struct found_symbol){best->name, range->start, range->value};
    return true;
}
