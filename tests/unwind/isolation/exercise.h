/* What the fuzzers do with whatever CFI they find. */
#pragma once

#include "unwind/modules/elf_tables.h"

/* Learns rules and takes general steps at a few addresses of the entry. */
void exercise_fde(const struct fde *fde);

/* Looks up, names and steps through the first few functions. */
void exercise_tables(struct elf_tables *tables);

/* A copy from malloc, so that a read past its end is caught. */
void *exact_copy(const void *data, size_t size);
