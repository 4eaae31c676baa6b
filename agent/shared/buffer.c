/* Bytes that grow without malloc. */
#include "buffer.h"

#include "unwind/base/system_call.h"

#include <string.h>
#include <sys/mman.h>

/* Pages cost nothing until they are written, and most buffers never outgrow this. */
enum {
    FIRST_CAPACITY = 64 << 10
};

static bool grow(struct buffer *buffer, size_t needed)
{
    size_t capacity = buffer->capacity ? buffer->capacity : FIRST_CAPACITY;
    while (capacity < needed)
        capacity *= 2;
    long pages = buffer->bytes ? system_call(SYS_mremap, buffer->bytes, buffer->capacity, capacity,
                                             MREMAP_MAYMOVE)
                               : system_call(SYS_mmap, 0, capacity, PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (pages <= 0)
        return false;
    buffer->bytes = (char *)pages;
    buffer->capacity = capacity;
    return true;
}

void *buffer_extend(struct buffer *buffer, size_t size)
{
    size_t needed = buffer->size + size + 1;
    if (size > UINT32_MAX || (needed > buffer->capacity && !grow(buffer, needed))) {
        buffer->failed = true;
        return NULL;
    }
    buffer->size += size;
    return buffer->bytes + buffer->size - size;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    void *end = size ? buffer_extend(buffer, size) : NULL;
    if (end)
        memcpy(end, bytes, size);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

/* Inlined, it divides by a constant. */
static inline __attribute__((always_inline)) void add_number(struct buffer *buffer, uint64_t number,
                                                             unsigned base, unsigned width)
{
    char digits[sizeof "18446744073709551615"];
    size_t count = 0;
    do {
        digits[sizeof digits - ++count] = "0123456789abcdef"[number % base];
        number /= base;
    } while (count < sizeof digits && (number || count < width));
    buffer_add(buffer, digits + sizeof digits - count, count);
}

void buffer_add_decimal(struct buffer *buffer, uint64_t number, unsigned width)
{
    add_number(buffer, number, 10, width);
}

void buffer_add_hex(struct buffer *buffer, uint64_t number, unsigned width)
{
    add_number(buffer, number, 16, width);
}

void buffer_cut(struct buffer *buffer, size_t size)
{
    if (size >= buffer->size)
        return;
    memset(buffer->bytes + size, 0, buffer->size - size);
    buffer->size = size;
}

void buffer_free(struct buffer *buffer)
{
    if (buffer->bytes)
        system_call(SYS_munmap, buffer->bytes, buffer->capacity);
    *buffer = (struct buffer){0};
}
