/* Runs the state machine of a debug_info_item. */
#pragma once

#include "unwind/base/cursor.h"

struct position_reader {
    struct cursor bytes;
    uint64_t pc;
    uint32_t line;
    bool changed_file;
    uint32_t file; /* a string index, once `changed_file` is set */
};

/* Reads the item's header, which `bytes` points at. */
struct position_reader position_reader_start(struct cursor bytes);

/* Moves to the next position. Returns false at the end of the item or of the bytes. */
bool position_reader_next(struct position_reader *reader);
