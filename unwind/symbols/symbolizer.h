/* Turns addresses in one ELF file into functions, files and lines. It works from outside the
 * process that ran the code. Tables are indexed on first use, so open each file once; a repeated
 * lookup costs a few binary searches. One thread at a time may use a symbolizer. */
#pragma once

#include "unwind/elf/file_identity.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct symbolizer;

/* One function that is active at an address. An unknown field is null or 0. The strings last until
 * symbolizer_close, and are bytes from the file: they need not be UTF-8. */
struct source_frame {
    const char *function; /* demangled, and without a compiler's suffix such as ".cold" */
    const char *file;
    uint32_t line;
    bool inlined; /* into the next frame */
    /* Only in the frame that is not inlined: the ELF symbol, demangled but with its suffix, and the
     * distance from its start to the address. */
    const char *symbol;
    uint64_t symbol_offset;
};

/* Room for this many frames holds all but pathological chains of inlined calls. */
enum {
    SYMBOLIZER_MAX_FRAMES = 64
};

/* Opens a module ("[vdso]" too). The file at `path` is used only if it has `identity`, or if that
 * is null; a debug file with the right build id serves even when the module's own file is gone.
 * Returns null if there is nothing to trust. No descriptor stays open. */
struct symbolizer *symbolizer_open(const char *path, const struct file_identity *identity);

/* The same, but tries `descriptor` first: the way to a deleted file or a memfd. The caller closes
 * it. A negative one is ignored. */
struct symbolizer *symbolizer_open_descriptor(int descriptor, const char *path,
                                              const struct file_identity *identity);

/* Opens a copy of an ELF file in memory, such as a JIT's. Returns null if it is not ELF. */
struct symbolizer *symbolizer_open_image(const void *image, size_t size);

/* Accepts null. */
void symbolizer_close(struct symbolizer *symbolizer);

/* Stores the functions active at `address`, innermost first, and returns their number: 1 to `max`,
 * which is at least 1. The last is the one that is not inlined; it is all zeros when nothing is
 * known, as with a null `symbolizer`. Inlined calls that do not fit are left out before it.
 *
 * `address` is as in the file: a pc minus the module's bias, or a pc in a JIT's image. Unless it is
 * `exact` it is a return address, and the call that ends there is named. */
size_t symbolizer_lookup(struct symbolizer *symbolizer, uint64_t address, bool exact,
                         struct source_frame *frames, size_t max);

/* The name of the global variable at `address`, for the caller to free; or null. It is slow. */
char *symbolizer_name_variable(struct symbolizer *symbolizer, uint64_t address);
