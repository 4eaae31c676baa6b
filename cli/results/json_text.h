/* Appends JSON to a GString, which is left unterminated. Jansson writes whatever needs escapes or
 * is rare. For the millions of numbers and plain names in a large file, it or printf would take ten
 * times as long as these. */
#pragma once

#include "results.h"

#include <jansson.h>
#include <string.h>

/* Makes room for `size` more bytes, and returns where they go. */
static inline char *json_text_reserve(GString *text, size_t size)
{
    size_t length = text->len;
    if (length + size >= text->allocated_len)
        g_string_set_size(text, length + size)->len = length;
    return text->str + length;
}

static inline void json_text_bytes(GString *text, const char *bytes, size_t size)
{
    memcpy(json_text_reserve(text, size), bytes, size);
    text->len += size;
}

/* `syntax`, here and below, is copied as it is. */
static inline void json_text_syntax(GString *text, const char *syntax)
{
    json_text_bytes(text, syntax, strlen(syntax));
}

static inline void json_text_digits(GString *text, uint64_t number, unsigned base, int width)
{
    char digits[sizeof "18446744073709551615"], *end = digits + sizeof digits, *first = end;
    for (; number || end - first < width; number /= base)
        *--first = "0123456789abcdef"[number % base];
    json_text_bytes(text, first, (size_t)(end - first));
}

/* Many readers of JSON refuse larger integers, and a program may well ask for SIZE_MAX bytes. */
static inline json_int_t json_clamp(uint64_t number)
{
    return (json_int_t)MIN(number, (uint64_t)INT64_MAX);
}

static inline void json_text_count(GString *text, const char *syntax, uint64_t count)
{
    json_text_syntax(text, syntax);
    json_text_digits(text, (uint64_t)json_clamp(count), 10, 1);
}

/* Appends nothing for null, not even `syntax`. */
void json_text_string(GString *text, const char *syntax, const char *bytes);

/* Takes over the reference. */
void json_text_value(GString *text, const char *syntax, json_t *value);

void json_text_frame(GString *text, const struct result_frame *frame);

/* A user's bytes as a JSON string, or null for null, which json_object_set_new then leaves out. */
json_t *text_json(const char *bytes);
