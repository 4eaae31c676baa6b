/* The CFI and symbols of an ELF file that the loader does not map. */
#include "elf_tables.h"

#include "module_file.h"
#include "unwind/base/files.h"
#include "unwind/elf/section_contents.h"
#include "unwind/space/space.h"

#include <stdlib.h>

/* Opens the source for as long as `read` runs, so no descriptor stays open. Returns false if it is
 * worth another try later. */
static bool with_elf(struct elf_tables *tables,
                     void (*read)(struct elf_tables *, struct elf_file *))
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
    struct elf_file file = {0};
    bool is_open = tables->image ? elf_file_open_copy(&file, tables->image, tables->image_size)
                                 : elf_file_open_unmapped(&file, descriptor);
    GElf_Ehdr header;
    /* libelf takes a file that ends before its section headers for one that has none. */
    if (is_open && gelf_getehdr(file.elf, &header) &&
        (!header.e_shoff || elf_nextscn(file.elf, NULL)))
        read(tables, &file);
    else
        tables->is_damaged = true;
    elf_file_close(&file);
    if (descriptor >= 0)
        file_close(descriptor);
    return true;
}

static void read_frame_section(struct elf_tables *tables, struct frame_table *table,
                               struct elf_file *file, Elf_Scn *section)
{
    GElf_Shdr header, other;
    if (!gelf_getshdr(section, &header))
        return;
    struct cursor bytes = section_contents(file, section, LARGEST_SECTION);
    uint8_t *copy = cursor_left(&bytes) ? malloc(cursor_left(&bytes)) : NULL;
    if (!copy) {
        table->is_damaged = true;
        return;
    }
    table->size = cursor_left(&bytes);
    table->bytes = memcpy(copy, bytes.at, table->size);
    table->address = header.sh_addr + tables->bias;
    table->bias = tables->bias;
    table->text_address =
        elf_file_section(file, ".text", &other) ? other.sh_addr + tables->bias : 0;

    /* LLVM registers its object as it was before relocation, but says where it loaded each part. */
    bool is_usable = table->is_debug_frame
                         ? !elf_file_section(file, ".rela.debug_frame", &other) || tables->module
                         : !elf_file_section(file, ".rela.eh_frame", &other) ||
                               space_copy(copy, table->address, table->size);
    if (is_usable)
        frame_table_index(table, 0);
}

static void read_frames(struct elf_tables *tables, struct elf_file *file)
{
    tables->debug_frame.is_debug_frame = true;
    read_frame_section(tables, &tables->eh_frame, file, elf_file_section(file, ".eh_frame", NULL));
    read_frame_section(tables, &tables->debug_frame, file, elf_file_debug_section(file, "frame"));
}

static void read_symbols(struct elf_tables *tables, struct elf_file *file)
{
    symbol_table_copy(&tables->symbols, file, tables->bias);
}

static void read_mini(struct elf_tables *tables, struct elf_file *file)
{
    struct elf_file mini = {0};
    enum lookup lookup = elf_file_open_embedded(&mini, file);
    if (lookup == LOOKUP_FOUND && (tables->mini = malloc(sizeof *tables))) {
        *tables->mini = (struct elf_tables){
            .image = mini.image, .image_size = mini.image_size, .bias = tables->bias};
        mini.image = NULL;
    } else if (lookup != LOOKUP_ABSENT) {
        tables->is_damaged = true;
    }
    elf_file_close(&mini);
}

static void read_once(struct elf_tables *tables, bool *has_read,
                      void (*read)(struct elf_tables *, struct elf_file *))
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
        const struct range_index *functions = &source->symbols.by_address;
        for (size_t k = 0; k < functions->count; k++)
            if (functions->ranges[k].start < functions->ranges[k].end)
                visit(context, functions->ranges[k].start, functions->ranges[k].end);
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
