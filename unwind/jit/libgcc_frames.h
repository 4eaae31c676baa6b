/* Finds the .eh_frame data that a JIT has given to __register_frame.
 *
 * libgcc's own lookup takes a lock and calls malloc, and its records are private. So they are read
 * where they lie: some word of its zero-initialised data leads to them, and each is accepted only
 * if it has a record's shape and its table parses and covers the address. Nothing is cached, so
 * nothing outlives __deregister_frame. */
#pragma once

#include "unwind/cfi/frame_table.h"

/* `data` and `size` give libgcc's .bss. The entry is valid until the next call. */
bool libgcc_frames_find(uintptr_t data, size_t size, uintptr_t address, struct fde *fde);

/* Whether nothing is registered. If so, stores the hash of the data that showed it. */
bool libgcc_frames_are_none(uintptr_t data, size_t size, uint64_t *hash);
