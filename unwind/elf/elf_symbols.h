/* Reads an ELF file's symbol tables, and chooses among the names of one function. */
#pragma once

#include "elf_file.h"

struct elf_symbols {
    GElf_Word type; /* SHT_SYMTAB or SHT_DYNSYM */
    size_t count;
    Elf_Data *symbols;
    Elf_Data *versions; /* null unless .dynsym has them */
    const char *names;  /* the last of them ends with a NUL */
    size_t names_size;
};

/* Returns false if the table of that type is absent or damaged. */
bool elf_symbols_open(struct elf_symbols *table, const struct elf_file *file, GElf_Word type);

/* Reads one symbol, and returns its name, or null if it is damaged. */
const char *elf_symbols_get(const struct elf_symbols *table, size_t number, GElf_Sym *symbol);

/* The value of a variable, function or label in .symtab, or 0. */
uintptr_t elf_symbols_find_definition(const struct elf_file *file, const char *name);

/* The name of the variable that covers `address`, or null. It reads every symbol. */
const char *elf_symbols_find_variable(const struct elf_file *file, uint64_t address);

/* Whether it is a function, or a label that names one if it lies in code. */
bool elf_symbol_may_be_function(const GElf_Sym *symbol, const char *name);

/* One of a function's names. */
struct alias {
    const char *name;
    bool is_local;
    bool is_old_version; /* kept only for programs that were linked long ago */
};

/* `version` is the symbol's entry in .gnu.version, or 0. */
struct alias alias_of(const GElf_Sym *symbol, const char *name, GElf_Versym version);

/* Negative if a programmer would rather call `a`: malloc, not __libc_malloc; free, not cfree. */
int alias_compare(const struct alias *a, const struct alias *b);
