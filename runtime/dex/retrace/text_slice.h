/* A piece of text that need not end in a zero byte, and ways to consume it from the front. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define UTF8_MARK "\xef\xbb\xbf"
#define NOT_TEXT "this is not UTF-8 text (it has zero bytes, as UTF-16 does)"

struct slice {
    const char *start, *end;
};

static inline struct slice slice_of(const char *text)
{
    return (struct slice){text, text + strlen(text)};
}

static inline size_t slice_length(struct slice text)
{
    return (size_t)(text.end - text.start);
}

/* As strcmp. */
static inline int slice_compare(struct slice text, const char *other)
{
    int order = strncmp(text.start, other, slice_length(text));
    return order ? order : -(other[slice_length(text)] != '\0');
}

static inline bool slice_equals(struct slice text, const char *other)
{
    return slice_compare(text, other) == 0;
}

static inline bool slice_ends_with(struct slice text, const char *suffix)
{
    size_t length = strlen(suffix);
    return slice_length(text) >= length && memcmp(text.end - length, suffix, length) == 0;
}

static inline const char *slice_find(struct slice text, char byte)
{
    return memchr(text.start, byte, slice_length(text));
}

static inline const char *slice_find_last(struct slice text, char byte)
{
    return memrchr(text.start, byte, slice_length(text));
}

/* What follows the last `byte`, or all of the text. */
static inline struct slice slice_after_last(struct slice text, char byte)
{
    const char *last = slice_find_last(text, byte);
    return (struct slice){last ? last + 1 : text.start, text.end};
}

static inline bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline struct slice slice_trim(struct slice text)
{
    while (text.start < text.end && is_blank(*text.start))
        text.start++;
    while (text.start < text.end && is_blank(text.end[-1]))
        text.end--;
    return text;
}

static inline bool slice_take(struct slice *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (slice_length(*text) < length || memcmp(text->start, prefix, length) != 0)
        return false;
    text->start += length;
    return true;
}

/* Takes a decimal number that fits Java's int. */
static inline bool slice_take_number(struct slice *text, uint32_t *number)
{
    uint64_t value = 0;
    const char *at = text->start;
    for (; at < text->end && is_digit(*at) && value <= INT32_MAX; at++)
        value = 10 * value + (uint64_t)(*at - '0');
    if (at == text->start || value > INT32_MAX)
        return false;
    text->start = at;
    *number = (uint32_t)value;
    return true;
}
