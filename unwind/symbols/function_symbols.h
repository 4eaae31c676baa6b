/* The function symbols of a module, from all its tables, searchable by address. */
#pragma once

#include "object_file.h"
#include "range_index.h"
#include "symbolizer.h"

/* Starts as all zeros. */
struct function_symbols {
    struct function_symbol *symbols;
    size_t count;
    struct range_index by_address;
};

/* Adds .symtab and .dynsym of `file`, if it is open. It must stay open. */
void function_symbols_add(struct function_symbols *table, const struct object_file *file);

/* Call it once, after the last addition. */
void function_symbols_finish(struct function_symbols *table);

/* If a symbol holds `address`, sets the frame's function, symbol and symbol_offset. */
void function_symbols_name(struct function_symbols *table, uint64_t address,
                           struct source_frame *frame);

void function_symbols_free(struct function_symbols *table);
