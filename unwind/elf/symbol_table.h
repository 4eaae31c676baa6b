/* An ELF file's function symbols, sorted by address. */
#pragma once

#include "dynamic_table.h"
#include "elf_symbols.h"

#include <stddef.h>
#include <stdint.h>

struct symbol {
    uintptr_t start, end;
    struct alias alias; /* its name lies among the table's names */
    bool is_unsized;
};

struct symbol_table {
    struct symbol *symbols; /* none overlap */
    size_t count;
    char *names;
    size_t names_size;
};

/* Reads .symtab, or else .dynsym. Damage leaves the table with fewer symbols. */
void symbol_table_read(struct symbol_table *table, Elf *elf, uintptr_t bias);

/* Copies a loaded module's .dynsym, which is there even when its file is gone. */
void symbol_table_read_loaded(struct symbol_table *table, const struct dynamic_table *loaded);

void symbol_table_free(struct symbol_table *table);

struct found_symbol {
    const char *name;
    uintptr_t start;
};

bool symbol_table_find(const struct symbol_table *table, uintptr_t address,
                       struct found_symbol *found);

/* The address in the file of a variable or function in .symtab, or 0. */
uintptr_t elf_find_definition(Elf *elf, const char *name);
