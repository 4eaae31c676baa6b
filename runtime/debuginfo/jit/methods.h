/* The methods of a description's log, sorted and cleaned for the writers. */
#pragma once

#include "runtime/debuginfo/byte_sink.h"

struct source_row {
    uint32_t offset;
    uint32_t line; /* 0 ends the previous row without starting another */
    const char *file;
    size_t order; /* in the log */
};

struct method {
    const char *name;
    uint64_t address;
    uint32_t size;
    const uint8_t *rules; /* DW_CFA instructions */
    size_t rules_size;
    struct source_row *rows; /* by offset, one for each */
    size_t row_count;
};

/* Its strings point into the log. */
struct methods {
    struct method *items; /* by address */
    size_t count;
    const char **files; /* sorted and distinct; none if no method has a line */
    size_t file_count;
    uint8_t *all_rules;
    struct source_row *all_rows;
};

/* Reads a log that description.c wrote, or several joined. Returns false if memory ran out. */
bool methods_read(struct methods *methods, const uint8_t *log, size_t size);
void methods_free(struct methods *methods);

/* The position of a row's file in `files`. */
size_t methods_file_index(const struct methods *methods, const char *file);

/* The first method that reaches into the next one, or null. */
const struct method *methods_find_overlap(const struct methods *methods);
