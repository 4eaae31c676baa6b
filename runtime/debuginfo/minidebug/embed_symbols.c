/* Chooses and orders the symbols of mini-debug-info. */
#include "embed.h"

#include "unwind/elf/elf_symbols.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Debuggers and unwinders find a runtime's generated and interpreted code through these. */
static bool is_debugger_list(const char *name)
{
    return strcmp(name, "__jit_debug_descriptor") == 0 ||
           strcmp(name, "__dex_debug_descriptor") == 0;
}

static bool is_wanted(const struct input_elf *input, const struct elf_symbol *symbol)
{
    size_t index = symbol->entry.st_shndx;
    if (index >= input->section_count || !(input->sections[index].header.sh_flags & SHF_ALLOC))
        return false;
    if (!elf_symbol_may_be_function(&symbol->entry, symbol->name))
        return is_debugger_list(symbol->name);
    return GELF_ST_TYPE(symbol->entry.st_info) != STT_NOTYPE ||
           section_is_code(&input->sections[index].header);
}

/* An array of the wanted symbols in the table of this type. */
static struct byte_sink read_symbols(struct input_elf *input, GElf_Word type)
{
    struct byte_sink symbols = {0};
    size_t index = input_find_typed(input, type);
    struct elf_symbols table = {0};
    if (index && !elf_symbols_open(&table, &input->file, type))
        input_fail(input, ENOEXEC, "is damaged: %s is invalid", input->sections[index].name);
    for (size_t i = 1; i < table.count && !input->error; i++) {
        struct elf_symbol symbol;
        symbol.name = elf_symbols_get(&table, i, &symbol.entry);
        if (!symbol.name)
            input_fail(input, ENOEXEC, "is damaged: symbol %zu of %s is invalid", i,
                       input->sections[index].name);
        else if (is_wanted(input, &symbol))
            sink_bytes(&symbols, &symbol, sizeof symbol);
    }
    return symbols;
}

/* .symtab spells out the version of a symbol, "name@VERSION", and .dynsym does not. */
static int compare_identities(const void *a, const void *b)
{
    const struct elf_symbol *x = a, *y = b;
    if (x->entry.st_value != y->entry.st_value)
        return order_of(x->entry.st_value, y->entry.st_value);
    size_t x_length = strcspn(x->name, "@"), y_length = strcspn(y->name, "@");
    int order = memcmp(x->name, y->name, x_length < y_length ? x_length : y_length);
    return order ? order : order_of(x_length, y_length);
}

static bool is_local(const struct elf_symbol *symbol)
{
    return GELF_ST_BIND(symbol->entry.st_info) == STB_LOCAL;
}

/* In the order of their addresses, both the entries and the names resemble their neighbours. */
static int compare_for_output(const void *a, const void *b)
{
    int order = order_of(is_local(b), is_local(a));
    return order ? order : compare_identities(a, b);
}

/* Drops repeated symbols, and those that are in `exported`. */
static void drop_known(struct byte_sink *array, struct byte_sink *exported)
{
    sink_sort(array, sizeof(struct elf_symbol), compare_identities);
    sink_sort(exported, sizeof(struct elf_symbol), compare_identities);
    struct elf_symbol *symbols = (struct elf_symbol *)array->bytes;
    size_t kept = 0;
    for (size_t i = 0; i < SINK_COUNT(array, struct elf_symbol); i++) {
        bool repeated = kept && compare_identities(&symbols[kept - 1], &symbols[i]) == 0;
        bool known = exported->size &&
                     bsearch(&symbols[i], exported->bytes, SINK_COUNT(exported, struct elf_symbol),
                             sizeof *symbols, compare_identities);
        if (!repeated && !known)
            symbols[kept++] = symbols[i];
    }
    array->size = kept * sizeof *symbols;
}

/* Notes keep their contents, because tools read a build id wherever they see its name. */
static size_t add_placeholder(const struct input_elf *input, const struct input_section *section,
                              struct elf_writer *writer)
{
    const GElf_Shdr *original = &section->header;
    bool is_note = original->sh_type == SHT_NOTE;
    GElf_Shdr header = {
        .sh_type = is_note ? SHT_NOTE : SHT_NOBITS,
        .sh_flags = original->sh_flags & (SHF_ALLOC | SHF_EXECINSTR | SHF_WRITE | SHF_TLS),
        .sh_addr = original->sh_addr,
        .sh_size = original->sh_size,
        .sh_addralign = is_note && original->sh_addralign <= 8 ? original->sh_addralign : 1,
    };
    const void *data = is_note && header.sh_size ? input->bytes + original->sh_offset : NULL;
    return elf_writer_add(writer, section->name, header, data);
}

/* Adds the loaded sections, and points the symbols to them. Only those with code are needed, but
 * gdb warns of each one that is missing. */
static void add_placeholders(const struct input_elf *input, struct elf_writer *writer,
                             struct elf_symbol *symbols, size_t count)
{
    GElf_Section *indexes = calloc(input->section_count, sizeof *indexes);
    writer->file.failed |= !indexes;
    if (!indexes)
        return;
    for (size_t i = 1; i < input->section_count; i++)
        if (input->sections[i].header.sh_flags & SHF_ALLOC)
            indexes[i] = (GElf_Section)add_placeholder(input, &input->sections[i], writer);
    for (size_t i = 0; i < count; i++)
        symbols[i].entry.st_shndx = indexes[symbols[i].entry.st_shndx];
    free(indexes);
}

void embed_symbols(struct input_elf *input, struct elf_writer *writer)
{
    struct byte_sink array = read_symbols(input, SHT_SYMTAB);
    struct byte_sink exported = read_symbols(input, SHT_DYNSYM);
    writer->file.failed |= array.failed || exported.failed;
    drop_known(&array, &exported);
    sink_sort(&array, sizeof(struct elf_symbol), compare_for_output);

    struct elf_symbol *symbols = (struct elf_symbol *)array.bytes;
    size_t count = SINK_COUNT(&array, struct elf_symbol);
    add_placeholders(input, writer, symbols, count);
    elf_writer_add_symbols(writer, symbols, count);
    input->report->symbol_count = count;
    sink_free(&array);
    sink_free(&exported);
}
