/* Opens an ELF file's symbol tables, and chooses among the names of one function. The private
 * library and symbols/ both hold it, so that a dump and a report call a function the same. */
#pragma once

#include <gelf.h>
#include <stdbool.h>

struct elf_symbols {
    Elf_Data *symbols;  /* of type ELF_T_SYM */
    Elf_Data *names;    /* they end with a NUL */
    Elf_Data *versions; /* of type ELF_T_HALF; null unless .dynsym has them */
};

/* `type` is SHT_SYMTAB or SHT_DYNSYM. Returns false if that table is absent or damaged. */
bool elf_symbols_open(struct elf_symbols *table, Elf *elf, GElf_Word type);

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
