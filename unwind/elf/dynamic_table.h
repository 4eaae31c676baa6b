/* Reads the dynamic symbols of a module that the loader has mapped, relocated or not. Unlike dlsym
 * it takes no lock, leaves dlerror alone and ignores scopes. */
#pragma once

#include "unwind/base/memory.h"

#include <link.h>

/* In .gnu.version, the mark of a version that the linker no longer offers. */
enum {
    VERSION_HIDDEN = 0x8000
};

struct dynamic_table {
    uintptr_t bias;
    const Elf64_Phdr *segments;
    size_t segment_count;
    memory_copier *copy;      /* reads the module; null if plain loads will do */
    const Elf64_Dyn *entries; /* the dynamic section */
    Elf64_Sym *symbols;       /* null if the module has no usable table */
    const char *strings;
    size_t strings_size;
    const Elf64_Half *versions;
    const uint32_t *gnu_hash, *hash;
    const Elf64_Rela *relocations; /* those that name a symbol, outside the PLT */
    size_t relocation_count;
    const Elf64_Rela *calls; /* the PLT's */
    size_t call_count;
};

struct dynamic_table dynamic_table_of(uintptr_t bias, const Elf64_Phdr *segments, size_t count);

/* For a module that another thread may unload. The functions that search or measure this table
 * read through `copy`, and so must whoever follows its pointers. `segments` must last. */
struct dynamic_table dynamic_table_guarded(uintptr_t bias, const Elf64_Phdr *segments, size_t count,
                                           memory_copier *copy);

/* For the module whose ELF header is mapped at `header`. */
struct dynamic_table dynamic_table_at(uintptr_t bias, const Elf64_Ehdr *header);

/* The module's own definition of `name`, in its default version, or null. */
Elf64_Sym *dynamic_table_find(const struct dynamic_table *table, const char *name);

/* The address of that definition, or null. */
void *dynamic_table_address(const struct dynamic_table *table, const char *name);

size_t dynamic_table_size(const struct dynamic_table *table);
