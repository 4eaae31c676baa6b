/* A module's DWARF, searchable by address. */
#pragma once

#include "symbolizer.h"
#include "unwind/elf/elf_file.h"

struct source_index;

/* Returns null if `file` has no usable DWARF. It must stay open. */
struct source_index *source_index_open(struct elf_file *file);

/* As symbolizer_lookup for an exact address, but sets no symbol. Accepts a null index. */
size_t source_index_lookup(struct source_index *index, uint64_t address,
                           struct source_frame *frames, size_t max);

/* Accepts null. */
void source_index_close(struct source_index *index);
