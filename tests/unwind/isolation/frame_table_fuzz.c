/* Fuzzes .debug_frame, .eh_frame and .eh_frame_hdr, through to libunwind. The input is read as
 * each. */
#include "exercise.h"

#include <stdlib.h>

enum {
    MOST_ENTRIES = 8,
    TABLE_ADDRESS = 0x100000
};

static void exercise_index(struct frame_table table)
{
    struct fde fde;
    frame_table_index(&table, 0);
    for (size_t i = 0; i < table.count && i < MOST_ENTRIES; i++)
        if (frame_table_find(&table, table.index[i].start, &fde) == LOOKUP_FOUND)
            exercise_fde(&fde);
    frame_table_free_index(&table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct frame_table table = {
        .bytes = exact_copy(data, size), .size = size, .address = TABLE_ADDRESS};
    struct frame_header header;
    struct fde fde;
    if (frame_header_read(&header, &table, 0) && header.search_table &&
        frame_header_find(&header, &table, TABLE_ADDRESS + size, &fde) == LOOKUP_FOUND)
        exercise_fde(&fde);
    exercise_index(table);
    table.is_debug_frame = true;
    exercise_index(table);
    free((void *)table.bytes);
    return 0;
}
