/* Discovers modules through _dl_find_object, which takes no lock, and keeps a record of each. */
#pragma once

#include "elf_tables.h"
#include "unwind/space/space.h"

#include <link.h>

struct module_data {
    struct module module;
    struct module_data *older; /* in the same list of modules.c */
    char *loader_name;

    /* What module_lookup.c reads on first need. */
    struct frame_table eh_frame; /* the loaded segment that holds it, if there is a header */
    struct frame_header eh_frame_header;
    bool has_read_header;
    struct elf_tables file;
    struct symbol_table loaded_symbols; /* read only if the file gives none */
    struct known_definition *definitions;
    const void *go_table;
};

static inline struct module_data *module_data_of(const struct module *module)
{
    return (struct module_data *)module;
}

static inline bool segment_is_constant(const ElfW(Phdr) * segment)
{
    return segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R;
}

/* The module at `address`, or null. A new one is read with `copy`. */
const struct module *modules_find(uintptr_t address, memory_copier *copy);

/* The loaded segment that holds `address`, or null. */
const ElfW(Phdr) * module_segment_at(const struct module *module, uintptr_t address);

/* Whether the code and tables in memory can still be read. They cannot once the file is cut short.
 * Costs one system call. */
bool module_is_whole(const struct module *module);
