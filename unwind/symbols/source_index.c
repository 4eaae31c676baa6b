/* Finds the compilation unit for an address. The ranges come from the units themselves, because
 * clang writes no .debug_aranges, and a program built by two compilers has only a part of it. */
#include "source_index.h"

#include "debug_search.h"
#include "dwarf_sections.h"
#include "source_unit.h"
#include "unwind/base/array.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>

struct source_index {
    Dwarf *dwarf;
    struct elf_file shared_file; /* where dwz moved what several modules have in common */
    Dwarf *shared_dwarf;
    struct source_file file;
    struct source_unit *units;
    size_t unit_count;
    struct range_index units_by_address;
};

/* Left to itself, libdw would take a shared file by its name alone, and with it wrong strings. */
static bool attach_shared_file(struct source_index *index, const struct elf_file *file)
{
    const char *name;
    const void *id;
    ssize_t id_size = dwelf_dwarf_gnu_debugaltlink(index->dwarf, &name, &id);
    if (id_size <= 0)
        return id_size == 0;
    if (!debug_search_shared(&index->shared_file, file, name,
                             (struct build_id){id, (size_t)id_size}))
        return false;
    index->shared_dwarf = dwarf_sections_open(&index->shared_file);
    dwarf_setalt(index->dwarf, index->shared_dwarf);
    return index->shared_dwarf != NULL;
}

static void index_code(struct source_index *index, Elf *elf)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR))
            range_index_add(&index->file.code, header.sh_addr, header.sh_addr + header.sh_size, 0);
    }
    if (index->file.code.count == 0) /* a JIT need not describe its code as a section */
        range_index_add(&index->file.code, 0, UINT64_MAX, 0);
    range_index_sort(&index->file.code);
}

static void index_units(struct source_index *index)
{
    Dwarf_Die entry;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(index->dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0;) {
        if (!array_grow(&index->units, index->unit_count, sizeof *index->units))
            break;
        if (entry.addr && source_ranges_add(&index->units_by_address, &entry,
                                            (uint32_t)index->unit_count, &index->file.code))
            index->units[index->unit_count++] = (struct source_unit){.entry = entry};
    }
    range_index_sort(&index->units_by_address);
}

struct source_index *source_index_open(struct elf_file *file)
{
    struct source_index *index = dwarf_sections_exist(file) ? calloc(1, sizeof *index) : NULL;
    if (!index)
        return NULL;
    index->dwarf = dwarf_sections_open(file);
    if (!index->dwarf || !attach_shared_file(index, file)) {
        source_index_close(index);
        return NULL;
    }
    index->file.sections = dwarf_sections_of_lines(file);
    index_code(index, file->elf);
    index_units(index);
    return index;
}

size_t source_index_lookup(struct source_index *index, uint64_t address,
                           struct source_frame *frames, size_t max)
{
    const struct indexed_range *range =
        index ? range_index_find(&index->units_by_address, address) : NULL;
    if (range)
        return source_unit_lookup(&index->units[range->value], &index->file, address, frames, max);
    frames[0] = (struct source_frame){0};
    return 1;
}

void source_index_close(struct source_index *index)
{
    if (!index)
        return;
    for (size_t i = 0; i < index->unit_count; i++)
        source_unit_free(&index->units[i]);
    free(index->units);
    range_index_free(&index->units_by_address);
    range_index_free(&index->file.code);
    dwarf_end(index->dwarf);
    dwarf_end(index->shared_dwarf);
    elf_file_close(&index->shared_file);
    free(index);
}
