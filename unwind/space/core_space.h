/* The address space in a core file, with the files that it had mapped. */
#pragma once

#include "core_files.h"
#include "space.h"

struct core_space {
    struct space space;
    struct core_layout layout;
    struct core_files files;
};

/* `bytes` must last. Returns null, or a text as core_layout_parse does. Close the space either way.
 * `program` is as for core_files_open. */
const char *core_space_open(struct core_space *core, struct cursor bytes, const char *program);

void core_space_close(struct core_space *core);
