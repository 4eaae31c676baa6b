/* Memory that grows as it is written to. */
#include "byte_sink.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "integers are copied as they are");

enum {
    FIRST_CAPACITY = 256, /* holds most sections of a single method */
    LEB_MORE = 0x80,
    LEB_SIGN = 0x40,
    LEB_DIGIT = 0x7f,
};

void sink_free(struct byte_sink *sink)
{
    free(sink->bytes);
    *sink = (struct byte_sink){0};
}

/* A copy, because shrinking in place would leave the heap full of odd remainders. */
void sink_trim(struct byte_sink *sink)
{
    uint8_t *exact = sink->size ? malloc(sink->size) : NULL;
    if (!exact)
        return;
    memcpy(exact, sink->bytes, sink->size);
    free(sink->bytes);
    sink->bytes = exact;
    sink->capacity = sink->size;
}

static bool grow(struct byte_sink *sink, size_t more)
{
    if (more > PTRDIFF_MAX - sink->size)
        return false;
    size_t capacity = sink->capacity ? 2 * sink->capacity : FIRST_CAPACITY;
    if (capacity < sink->size + more)
        capacity = sink->size + more;
    uint8_t *bytes = realloc(sink->bytes, capacity);
    if (!bytes)
        return false;
    sink->bytes = bytes;
    sink->capacity = capacity;
    return true;
}

void *sink_extend(struct byte_sink *sink, size_t size)
{
    if (!sink->failed && (!sink->bytes || size > sink->capacity - sink->size))
        sink->failed = !grow(sink, size);
    if (sink->failed)
        return NULL;
    sink->size += size;
    return sink->bytes + sink->size - size;
}

void sink_bytes(struct byte_sink *sink, const void *bytes, size_t size)
{
    void *room = size ? sink_extend(sink, size) : NULL;
    if (room)
        memcpy(room, bytes, size);
}

void sink_string(struct byte_sink *sink, const char *text)
{
    sink_bytes(sink, text, strlen(text) + 1);
}

void sink_integer(struct byte_sink *sink, uint64_t value, size_t size)
{
    /* With room to spare, one store of a fixed size does it. */
    if (!sink->failed && sink->capacity - sink->size >= sizeof value) {
        memcpy(sink->bytes + sink->size, &value, sizeof value);
        sink->size += size;
    } else {
        sink_bytes(sink, &value, size);
    }
}

void sink_uleb(struct byte_sink *sink, uint64_t value)
{
    for (; value > LEB_DIGIT; value >>= 7)
        sink_byte(sink, (value & LEB_DIGIT) | LEB_MORE);
    sink_byte(sink, (unsigned)value);
}

void sink_sleb(struct byte_sink *sink, int64_t value)
{
    for (; value >= LEB_SIGN || value < -LEB_SIGN; value >>= 7)
        sink_byte(sink, (unsigned)(value & LEB_DIGIT) | LEB_MORE);
    sink_byte(sink, (unsigned)(value & LEB_DIGIT));
}

void sink_align(struct byte_sink *sink, size_t alignment)
{
    size_t size = (alignment - sink->size % alignment) % alignment;
    void *padding = size ? sink_extend(sink, size) : NULL;
    if (padding)
        memset(padding, 0, size);
}

size_t sink_open_length(struct byte_sink *sink)
{
    sink_integer(sink, 0, sizeof(uint32_t));
    return sink->size;
}

void sink_close_length(struct byte_sink *sink, size_t opened)
{
    const size_t first_reserved_length = 0xfffffff0;
    sink->failed |= sink->size >= first_reserved_length;
    uint32_t length = (uint32_t)(sink->size - opened);
    if (!sink->failed)
        memcpy(sink->bytes + opened - sizeof length, &length, sizeof length);
}

void sink_sort(struct byte_sink *sink, size_t item_size, int (*compare)(const void *, const void *))
{
    if (sink->size > item_size)
        qsort(sink->bytes, sink->size / item_size, item_size, compare);
}
