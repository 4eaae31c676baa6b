/* Decodes mini-debug-info: the xz-compressed ELF file in a .gnu_debugdata section. It uses nothing
 * but liblzma and malloc, so the isolated library can hold it too. */
#pragma once

#include <stddef.h>

/* The most that a section may decode to. A browser's function symbols take under half of it. */
enum {
    DEBUGDATA_MAX_SIZE = 256 << 20
};

enum debugdata_status {
    DEBUGDATA_OK,
    DEBUGDATA_DAMAGED,
    DEBUGDATA_TOO_LARGE, /* known from the stream's index, before anything is decoded */
    DEBUGDATA_NO_MEMORY,
};

/* Decodes a section with any layout of streams and blocks. On success the caller frees `*image`. */
enum debugdata_status debugdata_decode(const void *section, size_t section_size, void **image,
                                       size_t *image_size);
