/* Indexes symbol tables. Names are not read until an address needs them. */
#include "function_symbols.h"

#include "readable_name.h"
#include "unwind/base/array.h"
#include "unwind/elf/elf_symbols.h"

#include <stdlib.h>

struct function_symbol {
    struct alias alias;
    char *function, *symbol; /* made on first use; `symbol` only if it differs */
    bool is_unsized;
};

/* One symbol table, while it is being read. */
struct table_reader {
    Elf *elf;
    struct elf_symbols data;
    bool is_complete; /* it is .symtab, so a function ends before the next symbol */
    bool is_relocatable;
    bool has_thumb_bit;
};

static bool is_code_label(const GElf_Sym *symbol, const char *name)
{
    /* Not ARM's "$t" marks, nor an assembler's ".L" labels. */
    return GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE && name[0] != '$' && name[0] != '.' &&
           (symbol->st_size || GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
}

/* Finds the code that `symbol` covers. Without a size, that is the rest of its section for now. */
static bool find_extent(const struct table_reader *reader, const GElf_Sym *symbol,
                        struct indexed_range *extent)
{
    GElf_Shdr section = {0};
    if (symbol->st_shndx < SHN_LORESERVE &&
        (!gelf_getshdr(elf_getscn(reader->elf, symbol->st_shndx), &section) ||
         !(section.sh_flags & SHF_EXECINSTR)))
        return false;
    extent->start = symbol->st_value + (reader->is_relocatable ? section.sh_addr : 0);
    if (reader->has_thumb_bit)
        extent->start &= ~(uint64_t)1;
    if (symbol->st_size)
        extent->end = extent->start + symbol->st_size;
    else if (reader->is_complete && extent->start >= section.sh_addr)
        extent->end = section.sh_addr + section.sh_size;
    else
        return false;
    return extent->start < extent->end;
}

static void add_symbol(struct function_symbols *table, const struct table_reader *reader,
                       const GElf_Sym *symbol, int number)
{
    if (symbol->st_shndx == SHN_UNDEF || !symbol->st_name ||
        symbol->st_name >= reader->data.names->d_size)
        return;
    const char *name = (const char *)reader->data.names->d_buf + symbol->st_name;
    int type = GELF_ST_TYPE(symbol->st_info);
    struct indexed_range extent;
    if ((type != STT_FUNC && type != STT_GNU_IFUNC && !is_code_label(symbol, name)) ||
        !find_extent(reader, symbol, &extent))
        return;

    if (!array_grow(&table->symbols, table->count, sizeof *table->symbols) ||
        !range_index_add(&table->by_address, extent.start, extent.end, (uint32_t)table->count))
        return;
    GElf_Versym version = 0;
    gelf_getversym(reader->data.versions, number, &version);
    table->symbols[table->count++] = (struct function_symbol){
        .alias = alias_of(symbol, name, version),
        .is_unsized = symbol->st_size == 0,
    };
}

static void add_table(struct function_symbols *table, const struct object_file *file,
                      GElf_Word type)
{
    GElf_Ehdr header;
    struct table_reader reader = {.elf = file->elf, .is_complete = type == SHT_SYMTAB};
    if (!gelf_getehdr(file->elf, &header) || !elf_symbols_open(&reader.data, file->elf, type))
        return;
    reader.is_relocatable = header.e_type == ET_REL;
    reader.has_thumb_bit = header.e_machine == EM_ARM;
    GElf_Sym symbol;
    for (int number = 1; gelf_getsym(reader.data.symbols, number, &symbol); number++)
        add_symbol(table, &reader, &symbol, number);
}

void function_symbols_add(struct function_symbols *table, const struct object_file *file)
{
    add_table(table, file, SHT_DYNSYM);
    add_table(table, file, SHT_SYMTAB);
}

/* Ends each unsized symbol at the next symbol, and empties one that lies in a sized function. */
static bool limit_unsized(struct function_symbols *table)
{
    struct indexed_range *ranges = table->by_address.ranges;
    uint64_t sized_end = 0;
    bool changed = false;
    for (size_t first = 0, next = 0; first < table->count; first = next) {
        for (; next < table->count && ranges[next].start == ranges[first].start; next++)
            if (!table->symbols[ranges[next].value].is_unsized && ranges[next].end > sized_end)
                sized_end = ranges[next].end;
        for (struct indexed_range *range = &ranges[first]; range < &ranges[next]; range++) {
            if (!table->symbols[range->value].is_unsized)
                continue;
            changed = true;
            if (range->start < sized_end)
                range->end = range->start;
            else if (next < table->count && ranges[next].start < range->end)
                range->end = ranges[next].start;
        }
    }
    return changed;
}

void function_symbols_finish(struct function_symbols *table)
{
    range_index_sort(&table->by_address);
    if (limit_unsized(table))
        range_index_sort(&table->by_address);
}

/* Gives the symbol of `range`, which is the last of its aliases, the best name among them. */
static void choose_name(struct function_symbols *table, const struct indexed_range *range)
{
    struct function_symbol *found = &table->symbols[range->value];
    const struct alias *best = &found->alias;
    for (const struct indexed_range *other = range; other > table->by_address.ranges;) {
        other--;
        if (other->start != range->start || other->end != range->end)
            break;
        if (alias_compare(&table->symbols[other->value].alias, best) < 0)
            best = &table->symbols[other->value].alias;
    }
    size_t length = name_length_without_version(best->name);
    size_t function_length = name_length_without_clones(best->name, length);
    found->function = name_demangle(best->name, function_length);
    if (found->function && function_length < length)
        found->symbol = name_demangle(best->name, length);
}

void function_symbols_name(struct function_symbols *table, uint64_t address,
                           struct source_frame *frame)
{
    const struct indexed_range *range = range_index_find(&table->by_address, address);
    if (!range)
        return;
    const struct function_symbol *symbol = &table->symbols[range->value];
    if (!symbol->function)
        choose_name(table, range);
    frame->function = symbol->function;
    frame->symbol = symbol->symbol ? symbol->symbol : symbol->function;
    frame->symbol_offset = address - range->start;
}

void function_symbols_free(struct function_symbols *table)
{
    for (size_t i = 0; i < table->count; i++) {
        free(table->symbols[i].function);
        free(table->symbols[i].symbol);
    }
    free(table->symbols);
    range_index_free(&table->by_address);
}
