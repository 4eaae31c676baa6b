/* Gathers the files that describe a module, and joins what their symbols and their DWARF say. */
#include "symbolizer.h"

#include "debug_search.h"
#include "dwarf_sections.h"
#include "readable_name.h"
#include "source_index.h"
#include "unwind/elf/elf_symbols.h"
#include "unwind/elf/symbol_table.h"

#include <stdlib.h>
#include <string.h>

struct symbolizer {
    struct elf_file module;
    struct elf_file debug; /* a split debug file, or else the module's mini-debug-info */
    bool is_indexed;
    struct symbol_table symbols;
    /* One for each symbol, made on first use. */
    struct readable_symbol {
        char *function;
        char *symbol; /* null unless it differs */
    } * readable;
    struct source_index *sources;
};

static bool keep_if_same(struct elf_file *file, const struct file_identity *identity)
{
    if (!identity || elf_file_has_identity(file, identity))
        return true;
    elf_file_close(file);
    return false;
}

static bool open_module(struct elf_file *file, int descriptor, const char *path,
                        const struct file_identity *identity)
{
    if (descriptor >= 0 && elf_file_open_descriptor(file, descriptor, path) &&
        keep_if_same(file, identity))
        return true;
    bool opened =
        strcmp(path, "[vdso]") == 0 ? elf_file_open_vdso(file) : elf_file_open(file, path);
    return opened && keep_if_same(file, identity);
}

struct symbolizer *symbolizer_open_descriptor(int descriptor, const char *path,
                                              const struct file_identity *identity)
{
    struct symbolizer *symbolizer = calloc(1, sizeof *symbolizer);
    if (!symbolizer)
        return NULL;
    struct elf_file *module = &symbolizer->module;
    if (open_module(module, descriptor, path, identity)) {
        if (!dwarf_sections_exist(module))
            debug_search_split(&symbolizer->debug, module, elf_file_build_id(module));
    } else if (!identity || !debug_search_split(
                                &symbolizer->debug, module,
                                (struct build_id){identity->build_id, identity->build_id_size})) {
        free(symbolizer);
        return NULL;
    }
    return symbolizer;
}

struct symbolizer *symbolizer_open(const char *path, const struct file_identity *identity)
{
    return symbolizer_open_descriptor(-1, path, identity);
}

struct symbolizer *symbolizer_open_image(const void *image, size_t size)
{
    struct symbolizer *symbolizer = calloc(1, sizeof *symbolizer);
    if (symbolizer && elf_file_open_copy(&symbolizer->module, image, size))
        return symbolizer;
    free(symbolizer);
    return NULL;
}

void symbolizer_close(struct symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    source_index_close(symbolizer->sources);
    for (size_t i = 0; symbolizer->readable && i < symbolizer->symbols.by_address.count; i++) {
        free(symbolizer->readable[i].function);
        free(symbolizer->readable[i].symbol);
    }
    free(symbolizer->readable);
    symbol_table_free(&symbolizer->symbols);
    elf_file_close(&symbolizer->debug);
    elf_file_close(&symbolizer->module);
    free(symbolizer);
}

static void build_indexes(struct symbolizer *symbolizer)
{
    symbolizer->is_indexed = true;
    if (!symbolizer->debug.elf)
        elf_file_open_embedded(&symbolizer->debug, &symbolizer->module);
    symbol_table_read(&symbolizer->symbols, &symbolizer->module, &symbolizer->debug);
    symbolizer->readable =
        calloc(symbolizer->symbols.by_address.count + 1, sizeof *symbolizer->readable);
    symbolizer->sources = source_index_open(&symbolizer->module);
    if (!symbolizer->sources)
        symbolizer->sources = source_index_open(&symbolizer->debug);
}

static void name_by_symbol(struct symbolizer *symbolizer, uint64_t instruction, uint64_t address,
                           struct source_frame *frame)
{
    struct found_symbol found;
    if (!symbolizer->readable || !symbol_table_find(&symbolizer->symbols, instruction, &found))
        return;
    struct readable_symbol *readable = &symbolizer->readable[found.number];
    if (!readable->function) {
        size_t length = name_length_without_version(found.name);
        size_t function_length = name_length_without_clones(found.name, length);
        readable->function = name_demangle(found.name, function_length);
        if (readable->function && function_length < length)
            readable->symbol = name_demangle(found.name, length);
    }
    frame->function = readable->function;
    frame->symbol = readable->symbol ? readable->symbol : readable->function;
    frame->symbol_offset = address - found.start;
}

size_t symbolizer_lookup(struct symbolizer *symbolizer, uint64_t address, bool exact,
                         struct source_frame *frames, size_t max)
{
    if (!symbolizer) {
        frames[0] = (struct source_frame){0};
        return 1;
    }
    if (!symbolizer->is_indexed)
        build_indexes(symbolizer);
    uint64_t instruction = exact ? address : address - 1;
    size_t count = source_index_lookup(symbolizer->sources, instruction, frames, max);

    /* The symbol wins over DWARF's name, so that a function is called the same with and without
     * debug information. */
    name_by_symbol(symbolizer, instruction, address, &frames[count - 1]);
    return count;
}

/* A function's static variable has a number after its name: "cache.0". */
char *symbolizer_name_variable(struct symbolizer *symbolizer, uint64_t address)
{
    const char *name = symbolizer ? elf_symbols_find_variable(&symbolizer->module, address)
                                        ?: elf_symbols_find_variable(&symbolizer->debug, address)
                                  : NULL;
    return name ? name_demangle(name, strcspn(name, ".@")) : NULL;
}
