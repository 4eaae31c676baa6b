/* Lays out a little-endian ELF file of either class in memory. libelf encodes the structures; its
 * elf_update is of no use here, as it needs a descriptor and some twenty system calls a file. */
#pragma once

#include "byte_sink.h"

#include <gelf.h>

struct elf_writer {
    GElf_Ehdr header;
    struct byte_sink file;
    struct byte_sink sections; /* of GElf_Shdr */
    struct byte_sink names;
    size_t last_name;
};

struct elf_symbol {
    const char *name;
    GElf_Sym entry; /* but for st_name */
};

/* Starts a file without segments, of the class, type and machine of `like`. */
void elf_writer_start(struct elf_writer *writer, const GElf_Ehdr *like);

/* Starts a file that begins with `segments`, which it takes over. They hold room for the header,
 * and the program headers that `header` points to. */
void elf_writer_start_after(struct elf_writer *writer, const GElf_Ehdr *header,
                            struct byte_sink segments);

/* Adds a section and returns its index. `data` is appended to the file; without it, the section
 * keeps the offset in `header`. */
size_t elf_writer_add(struct elf_writer *writer, const char *name, GElf_Shdr header,
                      const void *data);

/* Adds a section that is not loaded, unless `data` is empty, and frees `data`. */
void elf_writer_take(struct elf_writer *writer, const char *name, size_t alignment,
                     struct byte_sink *data);

/* Adds .symtab and .strtab. Local symbols must come first. */
void elf_writer_add_symbols(struct elf_writer *writer, const struct elf_symbol *symbols,
                            size_t count);

/* Returns the file, marked as failed if any step ran out of memory, and frees the rest. */
struct byte_sink elf_writer_finish(struct elf_writer *writer);
