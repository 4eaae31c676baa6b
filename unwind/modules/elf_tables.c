/* The CFI and symbols of an ELF file that the loader does not map. */
#include "elf_tables.h"

#include "module_file.h"
#include "unwind/base/files.h"
#include "unwind/base/memory.h"
#include "unwind/elf/elf_sections.h"

#include <stdlib.h>

/* Opens the source for as long as `read` runs, so no descriptor stays open. Returns false if it is
 * worth another try later. */
static bool with_elf(struct elf_tables *tables, void (*read)(struct elf_tables *, Elf *))
{
    int descriptor = -1;
    if (tables->module) {
        size_t shortages = files_shortages();
        descriptor = tables->is_separate ? module_file_open_separate(tables->module)
                                         : module_file_open(tables->module);
        if (descriptor < 0)
            return files_shortages() == shortages;
    }
    /* libelf rewrites the headers of a section that it inflates, so it gets a copy. */
    void *copy = tables->image ? malloc(tables->image_size) : NULL;
    Elf *elf =
        copy ? elf_open_image(memcpy(copy, tables->image, tables->image_size), tables->image_size)
             : elf_open_file(descriptor);
    GElf_Ehdr header;
    /* libelf takes a file that ends before its section headers for one that has none. */
    if (elf && (!gelf_getehdr(elf, &header)->e_shoff || elf_nextscn(elf, NULL)))
        read(tables, elf);
    else
        tables->is_damaged = true;
    elf_end(elf);
    free(copy);
    if (descriptor >= 0)
        file_close(descriptor);
    return true;
}

static void read_frame_section(struct elf_tables *tables, struct frame_table *table, Elf *elf,
                               const char *name)
{
    GElf_Shdr header, other;
    Elf_Scn *section = elf_section_named(elf, name, &header);
    if (!section || header.sh_type == SHT_NOBITS || header.sh_size == 0)
        return;
    uint8_t *copy = elf_section_copy(elf, section, &table->size);
    if (!copy) {
        table->is_damaged = true;
        return;
    }
    table->bytes = copy;
    table->address = header.sh_addr + tables->bias;
    table->bias = tables->bias;
    table->text_address =
        elf_section_named(elf, ".text", &other) ? other.sh_addr + tables->bias : 0;

    /* LLVM registers its object as it was before relocation, but says where it loaded each part. */
    bool is_usable = table->is_debug_frame
                         ? !elf_section_named(elf, ".rela.debug_frame", &other) || tables->module
                         : !elf_section_named(elf, ".rela.eh_frame", &other) ||
                               memory_copy(copy, table->address, table->size);
    if (is_usable)
        frame_table_index(table, 0);
}

static void read_frames(struct elf_tables *tables, Elf *elf)
{
    tables->debug_frame.is_debug_frame = true;
    read_frame_section(tables, &tables->eh_frame, elf, ".eh_frame");
    read_frame_section(tables, &tables->debug_frame, elf, ".debug_frame");
    if (!tables->debug_frame.bytes)
        read_frame_section(tables, &tables->debug_frame, elf, ".zdebug_frame");
}

static void read_symbols(struct elf_tables *tables, Elf *elf)
{
    symbol_table_read(&tables->symbols, elf, tables->bias);
}

static void read_mini(struct elf_tables *tables, Elf *elf)
{
    struct elf_tables mini = {.bias = tables->bias};
    enum lookup lookup = elf_read_debugdata(elf, &mini.image, &mini.image_size);
    if (lookup == LOOKUP_FOUND && (tables->mini = malloc(sizeof mini))) {
        *tables->mini = mini;
    } else if (lookup != LOOKUP_ABSENT) {
        tables->is_damaged = true;
        free(mini.image);
    }
}

static void read_once(struct elf_tables *tables, bool *has_read,
                      void (*read)(struct elf_tables *, Elf *))
{
    if (!*has_read)
        *has_read = with_elf(tables, read);
}

/* The file to look in after `current`, in the search that began with `tables`; or null. */
static struct elf_tables *next_source(struct elf_tables *tables, const struct elf_tables *current)
{
    if (current == tables) {
        read_once(tables, &tables->has_sought_mini, read_mini);
        if (tables->mini)
            return tables->mini;
    }
    if (current->is_separate || !tables->module)
        return NULL;
    if (!tables->separate && (tables->separate = malloc(sizeof *tables)))
        *tables->separate = (struct elf_tables){
            .module = tables->module, .is_separate = true, .bias = tables->bias};
    return tables->separate;
}

enum lookup elf_tables_find_fde(struct elf_tables *tables, uintptr_t address, struct fde *fde)
{
    bool is_damaged = false;
    struct elf_tables *source = tables;
    do {
        read_once(source, &source->has_read_frames, read_frames);
        const struct frame_table *both[] = {&source->eh_frame, &source->debug_frame};
        for (size_t i = 0; i < 2; i++) {
            enum lookup lookup = frame_table_find(both[i], address, fde);
            if (lookup == LOOKUP_FOUND)
                return lookup;
            is_damaged |= lookup == LOOKUP_DAMAGED || source->is_damaged;
        }
    } while ((source = next_source(tables, source)));
    return is_damaged || tables->is_damaged ? LOOKUP_DAMAGED : LOOKUP_ABSENT;
}

bool elf_tables_find_symbol(struct elf_tables *tables, uintptr_t address,
                            struct found_symbol *found)
{
    for (struct elf_tables *source = tables; source; source = next_source(tables, source)) {
        read_once(source, &source->has_read_symbols, read_symbols);
        if (symbol_table_find(&source->symbols, address, found))
            return true;
    }
    return false;
}

void elf_tables_list_code(struct elf_tables *tables,
                          void (*visit)(void *context, uintptr_t start, uintptr_t end),
                          void *context)
{
    for (struct elf_tables *source = tables; source; source = next_source(tables, source)) {
        read_once(source, &source->has_read_symbols, read_symbols);
        read_once(source, &source->has_read_frames, read_frames);
        const struct frame_table *both[] = {&source->eh_frame, &source->debug_frame};
        for (size_t i = 0; i < 2; i++)
            for (size_t k = 0; k < both[i]->count; k++)
                visit(context, both[i]->index[k].start, both[i]->index[k].end);
        for (size_t k = 0; k < source->symbols.count; k++)
            visit(context, source->symbols.symbols[k].start, source->symbols.symbols[k].end);
    }
}

static void free_source(struct elf_tables *source)
{
    if (source)
        elf_tables_free(source);
    free(source);
}

void elf_tables_free(struct elf_tables *tables)
{
    free_source(tables->mini);
    free_source(tables->separate);
    frame_table_free_index(&tables->eh_frame);
    frame_table_free_index(&tables->debug_frame);
    free((void *)tables->eh_frame.bytes);
    free((void *)tables->debug_frame.bytes);
    symbol_table_free(&tables->symbols);
    free(tables->image);
}
