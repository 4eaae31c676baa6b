/* Copies a file without its symbol table and debug sections. */
#pragma once

#include "input_elf.h"
#include "runtime/debuginfo/elf_writer.h"

/* Starts `writer` with all that is kept. The segments keep their bytes, but for the file offsets
 * and section indexes in them. */
void strip_into(const struct input_elf *input, struct elf_writer *writer);
