/* Indexes symbol tables. Names are not read until an address needs them. */
#include "function_symbols.h"

#include "array.h"
#include "readable_name.h"

#include <stdlib.h>
#include <string.h>

struct function_symbol {
    const char *raw_name;
    char *function, *symbol; /* made on first use; `symbol` only if it differs */
    bool is_local;
    bool is_old_version; /* kept only for programs that were linked long ago */
    bool is_unsized;
};

/* In .gnu.version, the mark of a version that the linker no longer offers. */
enum {
    VERSION_HIDDEN = 0x8000
};

/* One symbol table, while it is being read. */
struct table_reader {
    Elf *elf;
    Elf_Data *strings;
    Elf_Data *versions; /* null unless it is .dynsym */
    bool is_complete;   /* it is .symtab, so a function ends before the next symbol */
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
        symbol->st_name >= reader->strings->d_size)
        return;
    const char *name = (const char *)reader->strings->d_buf + symbol->st_name;
    int type = GELF_ST_TYPE(symbol->st_info);
    struct indexed_range extent;
    if ((type != STT_FUNC && type != STT_GNU_IFUNC && !is_code_label(symbol, name)) ||
        !find_extent(reader, symbol, &extent))
        return;

    if (!array_grow(&table->symbols, table->count, sizeof *table->symbols) ||
        !range_index_add(&table->by_address, extent.start, extent.end, (uint32_t)table->count))
        return;
    GElf_Versym version = 0;
    gelf_getversym(reader->versions, number, &version);
    table->symbols[table->count++] = (struct function_symbol){
        .raw_name = name,
        .is_local = GELF_ST_BIND(symbol->st_info) == STB_LOCAL,
        .is_old_version = version & VERSION_HIDDEN,
        .is_unsized = symbol->st_size == 0,
    };
}

static bool is_string_table(const Elf_Data *data)
{
    return data && data->d_buf && data->d_size && !((char *)data->d_buf)[data->d_size - 1];
}

void function_symbols_add(struct function_symbols *table, const struct object_file *file)
{
    GElf_Ehdr file_header;
    if (!gelf_getehdr(file->elf, &file_header))
        return;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        struct table_reader reader = {
            .elf = file->elf,
            .strings = elf_getdata(elf_getscn(file->elf, header.sh_link), NULL),
            .is_complete = header.sh_type == SHT_SYMTAB,
            .is_relocatable = object_file_is_relocatable(file),
            .has_thumb_bit = file_header.e_machine == EM_ARM,
        };
        if (!reader.is_complete)
            reader.versions = elf_getdata(object_file_section(file, ".gnu.version"), NULL);
        if (!is_string_table(reader.strings))
            continue;
        Elf_Data *symbols = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int number = 1; gelf_getsym(symbols, number, &symbol); number++)
            add_symbol(table, &reader, &symbol, number);
    }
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

static bool is_obsolete(const struct function_symbol *symbol)
{
    const char *version = symbol->raw_name + name_length_without_version(symbol->raw_name);
    return symbol->is_old_version || (version[0] == '@' && version[1] != '@');
}

/* Prefers the name that a programmer calls: malloc to __libc_malloc, and free to cfree. */
static bool is_better_alias(const struct function_symbol *a, const struct function_symbol *b)
{
    if (a->is_local != b->is_local)
        return b->is_local;
    if (is_obsolete(a) != is_obsolete(b))
        return is_obsolete(b);
    size_t a_underscores = strspn(a->raw_name, "_"), b_underscores = strspn(b->raw_name, "_");
    if (a_underscores != b_underscores)
        return a_underscores < b_underscores;
    size_t a_length = name_length_without_version(a->raw_name);
    size_t b_length = name_length_without_version(b->raw_name);
    if (a_length != b_length)
        return a_length < b_length;
    return strcmp(a->raw_name, b->raw_name) < 0;
}

/* Gives the symbol of `range`, which is the last of its aliases, the best name among them. */
static void choose_name(struct function_symbols *table, const struct indexed_range *range)
{
    struct function_symbol *found = &table->symbols[range->value];
    const struct function_symbol *best = found;
    for (const struct indexed_range *alias = range; alias > table->by_address.ranges;) {
        alias--;
        if (alias->start != range->start || alias->end != range->end)
            break;
        if (is_better_alias(&table->symbols[alias->value], best))
            best = &table->symbols[alias->value];
    }
    size_t length = name_length_without_version(best->raw_name);
    size_t function_length = name_length_without_clones(best->raw_name, length);
    found->function = name_demangle(best->raw_name, function_length);
    if (found->function && function_length < length)
        found->symbol = name_demangle(best->raw_name, length);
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
