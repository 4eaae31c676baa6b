/* Reads a large JSON object piece by piece. */
#include "json_outline.h"

#include <glib.h>
#include <string.h>

enum {
    MAX_CHARACTER_SIZE = 4
};

bool json_reader_fail(struct json_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!reader->problem)
        reader->problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return false;
}

static bool fail_here(struct json_reader *reader, const char *what)
{
    if (reader->at >= reader->end)
        return json_reader_fail(reader, "it is truncated");
    size_t line = 1;
    for (const char *at = reader->start; at < reader->at; at++)
        line += *at == '\n';
    return json_reader_fail(reader, "line %zu is not valid JSON: %s", line, what);
}

static void skip_space(struct json_reader *reader)
{
    while (reader->at < reader->end && g_ascii_isspace(*reader->at))
        reader->at++;
}

static bool take(struct json_reader *reader, char c)
{
    skip_space(reader);
    if (reader->at == reader->end || *reader->at != c)
        return false;
    reader->at++;
    return true;
}

static json_t *read_value(struct json_reader *reader)
{
    const size_t flags = JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES;
    size_t size = MIN((size_t)(reader->end - reader->at), (size_t)INT_MAX);
    json_error_t error;
    json_t *value = json_loadb(reader->at, size, flags, &error);
    reader->at += error.position;
    if (value)
        return value;
    bool cut_in_character = json_error_code(&error) == json_error_invalid_utf8 &&
                            reader->end - reader->at < MAX_CHARACTER_SIZE;
    if (cut_in_character)
        reader->at = reader->end;
    fail_here(reader, error.text);
    return NULL;
}

/* Only finds the closing bracket; json_outline_each checks what lies between. */
static json_t *skip_array(struct json_reader *reader)
{
    if (!take(reader, '[')) {
        json_auto_t *other = read_value(reader);
        return other ? json_null() : NULL;
    }
    json_int_t position = reader->at - reader->start;
    bool quoted = false;
    for (size_t depth = 1; reader->at < reader->end;) {
        char c = *reader->at++;
        if (c == '"')
            quoted = !quoted;
        else if (quoted)
            reader->at += c == '\\' && reader->at < reader->end;
        else if (c == '[')
            depth++;
        else if (c == ']' && --depth == 0)
            return json_integer(position);
    }
    json_reader_fail(reader, "it is truncated, or a bracket or quote is missing");
    return NULL;
}

static bool read_member(struct json_reader *reader, const char *const *lazy_keys, json_t *object)
{
    json_auto_t *name = read_value(reader);
    const char *key = json_string_value(name);
    if (!key || !take(reader, ':'))
        return fail_here(reader, "expected a key and a colon");
    if (json_object_get(object, key))
        return fail_here(reader, "a key appears twice");
    json_t *value = g_strv_contains(lazy_keys, key) ? skip_array(reader) : read_value(reader);
    return json_object_set_new(object, key, value) == 0;
}

static bool read_members(struct json_reader *reader, const char *const *lazy_keys, json_t *object)
{
    if (take(reader, '}'))
        return true;
    do {
        if (!read_member(reader, lazy_keys, object))
            return false;
    } while (take(reader, ','));
    return take(reader, '}') || fail_here(reader, "expected a comma or a closing brace");
}

json_t *json_outline_read(struct json_reader *reader, const char *const *lazy_keys)
{
    json_auto_t *object = json_object();
    if (!take(reader, '{')) {
        json_reader_fail(reader, reader->at == reader->end ? "it is empty"
                                                           : "it is not a stackshake results file");
    } else if (read_members(reader, lazy_keys, object)) {
        skip_space(reader);
        if (reader->at == reader->end)
            return json_incref(object);
        fail_here(reader, "more follows the closing brace");
    }
    return NULL;
}

bool json_outline_each(struct json_reader *reader, const json_t *position,
                       bool (*visit)(json_t *item, void *context), void *context)
{
    reader->at = reader->start + json_integer_value(position);
    if (take(reader, ']'))
        return true;
    do {
        json_auto_t *item = read_value(reader);
        if (!item || !visit(item, context))
            return false;
    } while (take(reader, ','));
    return take(reader, ']') || fail_here(reader, "expected a comma or a closing bracket");
}
