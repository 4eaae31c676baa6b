/* Finds debug information that is kept apart from its module, where gdb would look for it. */
#pragma once

#include "unwind/elf/elf_file.h"

/* Opens the debug file for `id`, or the one that `module` links to. `module` need not be open. */
bool debug_search_split(struct elf_file *found, const struct elf_file *module, struct build_id id);

/* Opens the file, made by dwz, that `debug` shares with other modules and knows as `name`. */
bool debug_search_shared(struct elf_file *found, const struct elf_file *debug, const char *name,
                         struct build_id id);
