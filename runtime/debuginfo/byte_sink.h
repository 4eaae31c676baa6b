/* Memory that grows as it is written to. Running out is remembered instead of returned, so that an
 * encoder checks once, at its end. A zeroed sink is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct byte_sink {
    uint8_t *bytes; /* from malloc */
    size_t size;
    size_t capacity;
    bool failed; /* a write was lost; later ones are ignored */
};

/* The number of items in a sink that serves as an array. */
#define SINK_COUNT(sink, type) ((sink)->size / sizeof(type))

void sink_free(struct byte_sink *sink);

/* Gives back spare capacity, before the bytes are kept for long. */
void sink_trim(struct byte_sink *sink);

/* Appends `size` bytes for the caller to fill. Returns null on failure. */
void *sink_extend(struct byte_sink *sink, size_t size);

void sink_bytes(struct byte_sink *sink, const void *bytes, size_t size);
void sink_string(struct byte_sink *sink, const char *text); /* with its zero */
void sink_uleb(struct byte_sink *sink, uint64_t value);
void sink_sleb(struct byte_sink *sink, int64_t value);

/* The low `size` bytes of `value`, little-endian. */
void sink_integer(struct byte_sink *sink, uint64_t value, size_t size);

static inline void sink_byte(struct byte_sink *sink, unsigned value)
{
    sink_integer(sink, value, 1);
}

/* Appends zeros until the size is a multiple of `alignment`. */
void sink_align(struct byte_sink *sink, size_t alignment);

/* A 32-bit DWARF length: it counts the bytes that are written between the two calls. */
size_t sink_open_length(struct byte_sink *sink);
void sink_close_length(struct byte_sink *sink, size_t opened);

/* Sorts a sink that serves as an array. */
void sink_sort(struct byte_sink *sink, size_t item_size,
               int (*compare)(const void *, const void *));

/* -1, 0 or 1, for comparison functions. */
static inline int order_of(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}
