/* An ELF file's function symbols, sorted by address. */
#pragma once

#include <libelf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct symbol {
    uintptr_t start, end;
    size_t name;  /* an offset in the table's names */
    uint8_t rank; /* among aliases; the lowest is shown */
};

struct symbol_table {
    struct symbol *symbols; /* none overlap */
    size_t count;
    char *names;
    size_t names_size;
};

/* Reads .symtab, or else .dynsym. Damage leaves the table with fewer symbols. */
void symbol_table_read(struct symbol_table *table, Elf *elf, uintptr_t bias);
void symbol_table_free(struct symbol_table *table);

struct found_symbol {
    const char *name;
    uintptr_t start;
};

bool symbol_table_find(const struct symbol_table *table, uintptr_t address,
                       struct found_symbol *found);

/* The address in the file of a variable in .symtab, or 0. */
uintptr_t elf_find_variable(Elf *elf, const char *name);
