/* A description of methods, as <stackshake/debuginfo.h> records it: a log of the calls that were
 * made. A log refers to nothing outside itself, so joining two logs describes the methods of both,
 * and it is small enough to keep for as long as the code is registered. methods.h reads it. */
#pragma once

#include "runtime/debuginfo/byte_sink.h"

#include <stackshake/debuginfo.h>

enum {
    CFI_DATA_ALIGNMENT = -8
};

/* Each is one byte, followed by its operands. */
enum log_operation {
    LOG_METHOD, /* 8-byte address, ULEB size, name */
    LOG_FILE,   /* name, for the lines that follow */
    LOG_LINE,   /* SLEB offset and SLEB line, each less that of the method's previous entry */
    LOG_RULES,  /* ULEB size, DW_CFA instructions */
};

struct shake_debuginfo {
    struct byte_sink log;
    size_t file_at; /* where the current file's name is in the log, or 0 */

    struct {
        size_t name_at; /* 0 before the first method */
        uint32_t size;
        uint32_t line_offset;
        uint32_t line;
        uint32_t rule_offset;
        uint32_t remembered_states;
    } method;

    bool mistaken; /* for good; other failures may pass */
    char error[256];
};

/* Records why a call failed, and returns `code`. */
__attribute__((format(printf, 3, 4))) int description_fail(struct shake_debuginfo *info, int code,
                                                           const char *format, ...);

/* Whether a call that describes the last method can go ahead. */
bool description_has_method(struct shake_debuginfo *info);

/* Spoils the description with a message about its last method. */
__attribute__((format(printf, 2, 3))) void description_mistake(struct shake_debuginfo *info,
                                                               const char *format, ...);

/* Returns 0 if the description can be written. */
int description_check(struct shake_debuginfo *info);
