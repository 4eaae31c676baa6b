/* The parts of the ELF file inside .gnu_debugdata. Each adds its sections to `writer` and its size
 * to the input's report, or records a failure in `input`. */
#pragma once

#include "input_elf.h"
#include "runtime/debuginfo/elf_writer.h"

/* The loaded sections as NOBITS, and the function symbols that .dynsym lacks. Call it first. */
void embed_symbols(struct input_elf *input, struct elf_writer *writer);

/* .debug_frame, rearranged so that it compresses well. */
void embed_frames(struct input_elf *input, struct elf_writer *writer);

/* The line tables, and units that lead to them. */
void embed_lines(struct input_elf *input, struct elf_writer *writer);
