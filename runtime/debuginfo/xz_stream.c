/* Compresses with xz. */
#include "xz_stream.h"

#include <lzma.h>

static lzma_options_lzma options_for(size_t size, enum xz_effort effort)
{
    lzma_options_lzma options;
    lzma_lzma_preset(&options, effort == XZ_QUICK ? 1 : LZMA_PRESET_DEFAULT);
    /* Every reader allocates a dictionary of this size. */
    if (options.dict_size > size)
        options.dict_size = size < LZMA_DICT_SIZE_MIN ? LZMA_DICT_SIZE_MIN : (uint32_t)size;
    return options;
}

struct byte_sink xz_compress(const struct byte_sink *plain, enum xz_effort effort)
{
    lzma_options_lzma options = options_for(plain->size, effort);
    lzma_filter filters[] = {{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, NULL}};

    struct byte_sink packed = {.failed = plain->failed};
    if (!sink_extend(&packed, lzma_stream_buffer_bound(plain->size)))
        return packed;
    packed.size = 0;
    packed.failed =
        lzma_stream_buffer_encode(filters, LZMA_CHECK_CRC32, NULL, plain->bytes, plain->size,
                                  packed.bytes, &packed.size, packed.capacity) != LZMA_OK;
    return packed;
}

void xz_expand(const struct byte_sink *packed, size_t plain_size, struct byte_sink *out)
{
    uint8_t *plain = sink_extend(out, plain_size);
    uint64_t memory_limit = UINT64_MAX;
    size_t read = 0, written = 0;
    out->failed =
        !plain || lzma_stream_buffer_decode(&memory_limit, 0, NULL, packed->bytes, &read,
                                            packed->size, plain, &written, plain_size) != LZMA_OK;
}
