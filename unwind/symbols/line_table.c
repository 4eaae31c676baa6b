/* Runs a DWARF line program. */
#include "line_table.h"

#include "unwind/base/array.h"

#include <dwarf.h>
#include <search.h>

/* A lookup runs half as many on average. Fewer would make more bookmarks to sort. */
enum {
    ROWS_PER_BOOKMARK = 64
};

/* The program, stopped just after it has made `row`. */
struct line_bookmark {
    struct line_row row;
    const uint8_t *next;
};

enum row_kind {
    NO_ROW,
    PLAIN_ROW,
    END_OF_SEQUENCE, /* only its address counts */
};

static const struct line_row first_row = {.file = 1, .line = 1};

static enum row_kind run_extended(struct cursor *program, struct line_row *row)
{
    struct cursor operation = cursor_take(program, cursor_leb(program, false));
    uint8_t opcode = cursor_byte(&operation);
    if (opcode == DW_LNE_set_address && cursor_left(&operation) <= sizeof row->address)
        row->address = cursor_unsigned(&operation, cursor_left(&operation));
    return opcode == DW_LNE_end_sequence ? END_OF_SEQUENCE : NO_ROW;
}

/* Runs the program until it has made the next row out of `row`, or has ended. */
static inline enum row_kind next_row(const struct line_header *header, struct cursor *program,
                                     struct line_row *row)
{
    const unsigned range = header->line_range, first_special = header->first_special_opcode;
    const uint64_t step = header->address_step;
    while (cursor_left(program)) {
        unsigned opcode = cursor_byte(program);
        if (opcode >= first_special) {
            row->address += (opcode - first_special) / range * step;
            row->line += (opcode - first_special) % range + (uint32_t)header->line_base;
            return PLAIN_ROW;
        }
        switch (opcode) {
        case 0:
            if (run_extended(program, row) == END_OF_SEQUENCE)
                return END_OF_SEQUENCE;
            break;
        case DW_LNS_copy:
            return PLAIN_ROW;
        case DW_LNS_advance_pc:
            row->address += cursor_leb(program, false) * step;
            break;
        case DW_LNS_advance_line:
            row->line += (uint32_t)cursor_leb(program, true);
            break;
        case DW_LNS_set_file:
            row->file = (uint32_t)cursor_leb(program, false);
            break;
        case DW_LNS_const_add_pc:
            row->address += (UINT8_MAX - first_special) / range * step;
            break;
        case DW_LNS_fixed_advance_pc:
            row->address += cursor_u16(program);
            break;
        default:
            for (unsigned left = header->operand_counts[opcode - 1]; left; left--)
                cursor_leb(program, false);
        }
    }
    return NO_ROW;
}

static void add_bookmark(struct line_table *table, struct line_bookmark bookmark, uint64_t end)
{
    size_t count = table->bookmarks_by_address.count;
    if (array_grow(&table->bookmarks, count, sizeof bookmark) &&
        range_index_add(&table->bookmarks_by_address, bookmark.row.address, end, (uint32_t)count))
        table->bookmarks[count] = bookmark;
}

static int compare_addresses(const void *left, const void *right)
{
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

/* `starts` is a tree for tsearch, whose keys are the addresses themselves. */
static bool is_first_to_start_at(void **starts, uint64_t address)
{
    const void *key = (const void *)(uintptr_t)address;
    return !tfind(key, starts, compare_addresses) && tsearch(key, starts, compare_addresses);
}

static void free_no_key(void *key)
{
    (void)key;
}

/* A bookmark covers the addresses up to the next one. It never spans a step backwards. */
static void read_sequence(struct line_table *table, struct cursor *program,
                          const struct range_index *code, void **starts)
{
    struct line_row row = first_row;
    enum row_kind kind = next_row(&table->header, program, &row);
    const size_t earlier_bookmarks = table->bookmarks_by_address.count;
    bool is_dropped = !range_index_find(code, row.address);
    while (kind == PLAIN_ROW) {
        struct line_bookmark bookmark = {row, program->at};
        uint64_t end = row.address;
        for (unsigned rows = 0; rows < ROWS_PER_BOOKMARK && kind == PLAIN_ROW; rows++) {
            kind = next_row(&table->header, program, &row);
            if (kind == NO_ROW || row.address < end)
                break;
            end = row.address;
        }
        if (is_dropped || end == bookmark.row.address)
            continue;
        if (table->bookmarks_by_address.count == earlier_bookmarks)
            is_dropped = !is_first_to_start_at(starts, bookmark.row.address);
        if (!is_dropped)
            add_bookmark(table, bookmark, end);
    }
}

void line_table_read(struct line_table *table, const struct line_sections *sections,
                     uint64_t offset, const struct range_index *code)
{
    if (!line_header_read(&table->header, sections, offset))
        return;
    void *starts = NULL;
    for (struct cursor program = table->header.program; cursor_left(&program);)
        read_sequence(table, &program, code, &starts);
    tdestroy(starts, free_no_key);
    range_index_sort(&table->bookmarks_by_address);
}

bool line_table_find(const struct line_table *table, uint64_t address, struct line_row *row)
{
    const struct indexed_range *range = range_index_find(&table->bookmarks_by_address, address);
    if (!range)
        return false;
    const struct line_bookmark *bookmark = &table->bookmarks[range->value];
    struct cursor program = {.at = bookmark->next, .end = table->header.program.end};
    struct line_row next = bookmark->row;
    do
        *row = next;
    while (next_row(&table->header, &program, &next) == PLAIN_ROW && next.address <= address);
    return true;
}

void line_table_free(struct line_table *table)
{
    line_header_free(&table->header);
    free(table->bookmarks);
    range_index_free(&table->bookmarks_by_address);
}
