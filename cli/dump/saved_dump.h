/* Finds the native frames in the text of dumps. Other text may lie between them, and a log may have
 * put a prefix on each line. */
#pragma once

#include "unwind/elf/file_identity.h"

#include <glib.h>
#include <stdbool.h>

/* One line: "PREFIX#NN pc ADDRESS  PATH (FUNCTION) SOURCE MARKS". The pointers lead into the text.
 */
struct saved_frame {
    const char *line, *end; /* with its line break */
    size_t head_size;       /* up to the end of the path */
    const char *marks;      /* such as " [guessed]", or else the line break */
    char *path;
    struct file_identity file; /* from the line, or else from the table at the end of its dump */
    uint64_t address;
    bool is_exact; /* it is no return address */
    bool has_source;
};

/* An array of struct saved_frame, in the order of the text. */
GArray *saved_dump_parse(const char *text, size_t size);
