/* The CFI and symbols of an ELF file that the loader does not map. Each part is read on first need.
 * What the file lacks is looked for in its mini-debug-info, which is just another ELF file, and
 * then in a module's separate debug file. */
#pragma once

#include "module.h"
#include "unwind/cfi/frame_table.h"
#include "unwind/elf/symbol_table.h"

/* Set the fields of one source, and zero the rest. */
struct elf_tables {
    const struct module *module; /* its file, */
    bool is_separate;            /* or that file's separate debug file; */
    void *image;                 /* or memory from malloc, which the tables take over */
    size_t image_size;
    uintptr_t bias;

    bool has_read_frames, has_read_symbols, has_sought_mini;
    bool is_damaged;
    struct frame_table eh_frame, debug_frame;
    struct symbol_table symbols;
    struct elf_tables *mini, *separate; /* the other two sources, once they are needed */
};

enum lookup elf_tables_find_fde(struct elf_tables *tables, uintptr_t address, struct fde *fde);
bool elf_tables_find_symbol(struct elf_tables *tables, uintptr_t address,
                            struct found_symbol *found);

/* Reads everything, and visits the range of each frame entry and each symbol. */
void elf_tables_list_code(struct elf_tables *tables,
                          void (*visit)(void *context, uintptr_t start, uintptr_t end),
                          void *context);

void elf_tables_free(struct elf_tables *tables);
