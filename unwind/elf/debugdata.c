/* Decodes mini-debug-info. The xz indexes give the size first, so the result is allocated once. */
#include "debugdata.h"

#include <lzma.h>
#include <stdlib.h>
#include <string.h>

/* For liblzma's own needs. The strongest preset, xz -9, asks for 65 MiB. */
static const uint64_t decoder_memory_limit = DEBUGDATA_MAX_SIZE;

static enum debugdata_status status_of(lzma_ret result)
{
    switch (result) {
    case LZMA_OK:
        return DEBUGDATA_OK;
    case LZMA_MEM_ERROR:
        return DEBUGDATA_NO_MEMORY;
    case LZMA_MEMLIMIT_ERROR:
        return DEBUGDATA_TOO_LARGE;
    default:
        return DEBUGDATA_DAMAGED;
    }
}

/* Adds the decoded size of the stream that ends at `*end` to `*total`, and moves `*end` to that
 * stream's start. */
static lzma_ret measure_last_stream(const uint8_t *bytes, size_t *end, uint64_t *total)
{
    static const uint8_t padding[4];
    while (*end >= sizeof padding &&
           memcmp(bytes + *end - sizeof padding, padding, sizeof padding) == 0)
        *end -= sizeof padding;
    if (*end < LZMA_STREAM_HEADER_SIZE)
        return LZMA_DATA_ERROR;

    size_t index_end = *end - LZMA_STREAM_HEADER_SIZE;
    lzma_stream_flags footer;
    if (lzma_stream_footer_decode(&footer, bytes + index_end) != LZMA_OK ||
        footer.backward_size > index_end)
        return LZMA_DATA_ERROR;

    lzma_index *index;
    uint64_t limit = decoder_memory_limit;
    size_t position = index_end - footer.backward_size;
    lzma_ret result = lzma_index_buffer_decode(&index, &limit, NULL, bytes, &position, index_end);
    if (result != LZMA_OK)
        return result;
    lzma_vli stream_size = lzma_index_stream_size(index);
    *total += lzma_index_uncompressed_size(index);
    lzma_index_end(index, NULL);
    if (stream_size > *end)
        return LZMA_DATA_ERROR;
    *end -= stream_size;
    return LZMA_OK;
}

enum debugdata_status debugdata_decode(const void *section, size_t section_size, void **image,
                                       size_t *image_size)
{
    uint64_t size = 0;
    for (size_t end = section_size; end > 0;) {
        lzma_ret result = measure_last_stream(section, &end, &size);
        if (result != LZMA_OK)
            return status_of(result);
        if (size > DEBUGDATA_MAX_SIZE)
            return DEBUGDATA_TOO_LARGE;
    }
    if (size == 0)
        return DEBUGDATA_DAMAGED;

    uint8_t *decoded = malloc(size);
    if (!decoded)
        return DEBUGDATA_NO_MEMORY;
    uint64_t limit = decoder_memory_limit;
    size_t read = 0, written = 0;
    lzma_ret result = lzma_stream_buffer_decode(&limit, LZMA_CONCATENATED, NULL, section, &read,
                                                section_size, decoded, &written, size);
    if (result != LZMA_OK) {
        free(decoded);
        return status_of(result);
    }
    *image = decoded;
    *image_size = written;
    return DEBUGDATA_OK;
}
