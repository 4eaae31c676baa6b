/* Compresses with xz, in the one layout that every reader of .gnu_debugdata takes: a single LZMA2
 * block with a CRC32. */
#pragma once

#include "byte_sink.h"

enum xz_effort {
    XZ_QUICK,    /* for a running JIT */
    XZ_THOROUGH, /* for a file that is shipped */
};

/* The result has failed if `plain` had, or if memory ran out. */
struct byte_sink xz_compress(const struct byte_sink *plain, enum xz_effort effort);

/* Appends the `plain_size` bytes that xz_compress made `packed` from. */
void xz_expand(const struct byte_sink *packed, size_t plain_size, struct byte_sink *out);
