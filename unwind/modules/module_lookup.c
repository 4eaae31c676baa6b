/* Looks up CFI, functions and variables in a module: in its memory, and in its files. */
#include "module_lookup.h"

#include "mapped_modules.h"
#include "module_file.h"
#include "unwind/base/files.h"

#include <stdlib.h>

enum lookup module_find_loaded_fde(const struct module *module, uintptr_t address, struct fde *fde)
{
    struct module_data *data = module_data_of(module);
    struct frame_table *table = &data->eh_frame;
    struct frame_header *header = &data->eh_frame_header;
    if (!data->has_read_header) {
        data->has_read_header = true;
        if (!space_is_own())
            mapped_module_view_frames(data);
        /* If .eh_frame lies in another segment, the file serves. */
        if (!table->bytes || !frame_header_read(header, table, header->offset))
            *header = (struct frame_header){0};
        else if (!header->search_table)
            frame_table_index(table, header->frames_offset);
    }
    return header->search_table ? frame_header_find(header, table, address, fde)
                                : frame_table_find(table, address, fde);
}

enum lookup module_find_fde(const struct module *module, uintptr_t address, struct fde *fde)
{
    enum lookup loaded = module_find_loaded_fde(module, address, fde);
    if (loaded != LOOKUP_ABSENT)
        return loaded;
    return elf_tables_find_fde(&module_data_of(module)->file, address, fde);
}

static struct dynamic_table dynamic_table_of_module(const struct module_data *data)
{
    return dynamic_table_guarded(data->module.bias, data->module.segments,
                                 data->module.segment_count, space_copy);
}

uintptr_t module_find_export(const struct module *module, const char *name)
{
    struct dynamic_table table = dynamic_table_of_module(module_data_of(module));
    return (uintptr_t)dynamic_table_address(&table, name);
}

/* The copy is kept, so it counts only if the module was there both before and after. */
static void read_loaded_symbols(struct module_data *data)
{
    if (!module_is_loaded(&data->module))
        return;
    struct dynamic_table table = dynamic_table_of_module(data);
    symbol_table_copy_loaded(&data->loaded_symbols, &table);
    if (!module_is_loaded(&data->module))
        symbol_table_free(&data->loaded_symbols);
}

bool module_find_symbol(const struct module *module, uintptr_t address, struct found_symbol *found)
{
    struct module_data *data = module_data_of(module);
    if (elf_tables_find_symbol(&data->file, address, found))
        return true;
    if (!data->file.symbols.copied_names && !data->loaded_symbols.copied_names)
        read_loaded_symbols(data);
    return symbol_table_find(&data->loaded_symbols, address, found);
}

static uintptr_t find_hidden_definition(const struct module *module, const char *name)
{
    int descriptor = module_file_open(module);
    if (descriptor < 0)
        return 0;
    struct elf_file file, mini = {0};
    elf_file_open_unmapped(&file, descriptor);
    uintptr_t address = elf_symbols_find_definition(&file, name);
    /* Some systems give every library mini-debug-info, which is too much to unpack. */
    if (!address && module->is_program && elf_file_open_embedded(&mini, &file) == LOOKUP_FOUND)
        address = elf_symbols_find_definition(&mini, name);
    elf_file_close(&mini);
    elf_file_close(&file);
    file_close(descriptor);
    return address ? address + module->bias : 0;
}

struct known_definition {
    struct known_definition *next;
    uintptr_t address;
    char name[];
};

uintptr_t module_find_definition(const struct module *module, const char *name)
{
    struct module_data *data = module_data_of(module);
    struct known_definition *known = data->definitions;
    while (known && strcmp(known->name, name) != 0)
        known = known->next;
    if (known)
        return known->address;

    size_t shortages = files_shortages();
    uintptr_t address = module_find_export(module, name);
    if (!address)
        address = find_hidden_definition(module, name);
    size_t name_size = strlen(name) + 1;
    if (files_shortages() == shortages && (known = malloc(sizeof *known + name_size))) {
        *known = (struct known_definition){data->definitions, address};
        memcpy(known->name, name, name_size);
        data->definitions = known;
    }
    return address;
}
