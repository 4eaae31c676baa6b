/* Names frames from inside the process, with no DWARF and no demangling. It is async-signal-safe,
 * but reads files on first use. symbols/ does the full job. */
#pragma once

#include "module_table.h"

/* The frame that a walk would store now for a return address, without its stack pointer. */
struct shake_frame frame_of_return_address(uintptr_t pc);

/* Copies the name of the function that holds the frame, cut to `size`, and stores the distance from
 * its start to `pc`. Looks in .symtab, .dynsym (in memory if the file is gone) and mini-debug-info;
 * for generated code, in its JIT entry and the perf map. Returns false if there is no sure name. */
bool frame_symbol(const struct shake_frame *frame, char *name, size_t size, uintptr_t *offset);

/* Copies the ELF file that a JIT registered for a generated frame, if it fits in `size` bytes.
 * Returns the file's size, or 0 if there is none or it has been unregistered. Frames with the same
 * nonzero `origin` have the same file, whose addresses are absolute. */
size_t frame_jit_image(const struct shake_frame *frame, void *buffer, size_t size);

/* Finds the data symbol `name` in every loaded module, without the loader's lock. Stores up to
 * `max` addresses and returns their number. */
size_t loaded_symbol_find(const char *name, uintptr_t *addresses, size_t max);

/* The address of one module's variable or function, exported or not; or 0. */
uintptr_t module_symbol_find(const struct module *module, const char *name);

/* The size and start of the function at `address` according to its CFI, or 0. */
size_t module_function_find(uintptr_t address, uintptr_t *start);
