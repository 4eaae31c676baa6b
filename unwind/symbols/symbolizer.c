/* Gathers the files that describe a module, and joins what their symbols and their DWARF say. */
#include "symbolizer.h"

#include "debug_search.h"
#include "dwarf_sections.h"
#include "function_symbols.h"
#include "source_index.h"

#include <stdlib.h>
#include <string.h>

struct symbolizer {
    struct object_file module;
    struct object_file debug; /* a split debug file, or else the module's mini-debug-info */
    bool is_indexed;
    struct function_symbols symbols;
    struct source_index *sources;
};

static bool keep_if_same(struct object_file *file, const struct file_identity *identity)
{
    if (!identity || object_file_has_identity(file, identity))
        return true;
    object_file_close(file);
    return false;
}

static bool open_module(struct object_file *file, int descriptor, const char *path,
                        const struct file_identity *identity)
{
    if (descriptor >= 0 && object_file_open_descriptor(file, descriptor, path) &&
        keep_if_same(file, identity))
        return true;
    bool opened =
        strcmp(path, "[vdso]") == 0 ? object_file_open_vdso(file) : object_file_open(file, path);
    return opened && keep_if_same(file, identity);
}

struct symbolizer *symbolizer_open_descriptor(int descriptor, const char *path,
                                              const struct file_identity *identity)
{
    struct symbolizer *symbolizer = calloc(1, sizeof *symbolizer);
    if (!symbolizer)
        return NULL;
    struct object_file *module = &symbolizer->module;
    if (open_module(module, descriptor, path, identity)) {
        if (!dwarf_sections_exist(module))
            debug_search_split(&symbolizer->debug, module, object_file_build_id(module));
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
    if (symbolizer && object_file_open_copy(&symbolizer->module, image, size))
        return symbolizer;
    free(symbolizer);
    return NULL;
}

void symbolizer_close(struct symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    source_index_close(symbolizer->sources);
    function_symbols_free(&symbolizer->symbols);
    object_file_close(&symbolizer->debug);
    object_file_close(&symbolizer->module);
    free(symbolizer);
}

static void build_indexes(struct symbolizer *symbolizer)
{
    symbolizer->is_indexed = true;
    if (!symbolizer->debug.elf)
        object_file_open_embedded(&symbolizer->debug, &symbolizer->module);
    function_symbols_add(&symbolizer->symbols, &symbolizer->module);
    function_symbols_add(&symbolizer->symbols, &symbolizer->debug);
    function_symbols_finish(&symbolizer->symbols);
    symbolizer->sources = source_index_open(&symbolizer->module);
    if (!symbolizer->sources)
        symbolizer->sources = source_index_open(&symbolizer->debug);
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
    struct source_frame *outermost = &frames[count - 1];
    function_symbols_name(&symbolizer->symbols, instruction, outermost);
    if (outermost->symbol)
        outermost->symbol_offset += address - instruction;
    return count;
}
