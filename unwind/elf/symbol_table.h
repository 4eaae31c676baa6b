/* The functions that symbol tables list, searchable by address. Dumps and reports both use it, so
 * they call a function the same. */
#pragma once

#include "dynamic_table.h"
#include "elf_symbols.h"
#include "unwind/base/range_index.h"

/* Starts as all zeros. Damage in a file leaves it with fewer symbols. */
struct symbol_table {
    struct function_symbol {
        struct alias alias;
        bool is_unsized;
    } * symbols;
    struct range_index by_address; /* its values index `symbols` */
    char *copied_names;            /* null while the names lie in open files */
};

/* Reads .symtab and .dynsym of two files, such as a module and its debug file. Either may be closed
 * already; one that is open must stay so. */
void symbol_table_read(struct symbol_table *table, const struct elf_file *one,
                       const struct elf_file *other);

/* Copies .symtab, or else .dynsym, so that the file can be closed. */
void symbol_table_copy(struct symbol_table *table, const struct elf_file *file, uintptr_t bias);

/* Copies a loaded module's .dynsym, which is there even when its file is gone. */
void symbol_table_copy_loaded(struct symbol_table *table, const struct dynamic_table *loaded);

void symbol_table_free(struct symbol_table *table);

struct found_symbol {
    const char *name; /* of several, the one that a programmer would use */
    uintptr_t start;
    size_t number; /* in the table */
};

bool symbol_table_find(const struct symbol_table *table, uintptr_t address,
                       struct found_symbol *found);
