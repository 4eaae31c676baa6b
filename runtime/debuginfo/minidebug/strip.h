/* Copies a file without its symbol table and debug sections. */
#pragma once

#include "elf_writer.h"
#include "input_elf.h"

/* Starts `writer` with all that is kept. The segments keep their bytes, but for the file offsets
 * and section indexes in them. */
void strip_into(const struct input_elf *input, struct elf_writer *writer);
