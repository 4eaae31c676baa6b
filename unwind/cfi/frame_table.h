/* Finds the entry for an address in .eh_frame or .debug_frame. It reads only the entries' headers:
 * libunwind interprets their instructions. */
#pragma once

#include "unwind/base/cursor.h"
#include "unwind/base/lookup.h"

struct frame_table {
    const uint8_t *bytes;
    size_t size;
    uintptr_t address;      /* of those bytes in the running program, for pc-relative pointers */
    uintptr_t bias;         /* to add to absolute pointers */
    uintptr_t text_address; /* for text-relative pointers, which LuaJIT writes */
    bool is_debug_frame;

    struct indexed_fde *index; /* sorted by address */
    size_t count;
    bool is_damaged; /* the index may lack entries */
};

struct indexed_fde {
    uintptr_t start, end;
    size_t offset;
};

/* A frame description entry, with what it needs of its CIE. */
struct fde {
    uintptr_t start, end;
    uint64_t code_alignment;
    int64_t data_alignment;
    uint64_t return_column;
    bool is_signal_frame;
    struct cursor initial_instructions, instructions;
};

/* Lists the entries from `offset` to the terminator or the end. */
void frame_table_index(struct frame_table *table, size_t offset);
void frame_table_free_index(struct frame_table *table);

enum lookup frame_table_find(const struct frame_table *table, uintptr_t address, struct fde *fde);

/* What .eh_frame_hdr says. Offsets count from the start of the table's bytes, which hold both it
 * and .eh_frame. */
struct frame_header {
    size_t offset;
    size_t frames_offset;
    const uint8_t *search_table; /* null if the linker could not make one */
    size_t count;
};

bool frame_header_read(struct frame_header *header, const struct frame_table *table, size_t offset);

/* As frame_table_find, through the header's search table instead of an index. */
enum lookup frame_header_find(const struct frame_header *header, const struct frame_table *table,
                              uintptr_t address, struct fde *fde);
