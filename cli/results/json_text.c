/* Writes strings, values and frames as JSON. */
#include "json_text.h"

#include "safe_text.h"

json_t *text_json(const char *bytes)
{
    if (!bytes)
        return NULL;
    g_autofree char *text = safe_text(bytes, TEXT_UTF8);
    return json_string_nocheck(text);
}

static int append(const char *bytes, size_t size, void *text)
{
    json_text_bytes(text, bytes, size);
    return 0;
}

void json_text_value(GString *text, const char *syntax, json_t *value)
{
    json_text_syntax(text, syntax);
    json_dump_callback(value, append, text, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(value);
}

void json_text_string(GString *text, const char *syntax, const char *bytes)
{
    if (!bytes)
        return;
    const char *end = bytes;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (*end) {
        json_text_value(text, syntax, text_json(bytes));
        return;
    }
    json_text_syntax(text, syntax);
    json_text_syntax(text, "\"");
    json_text_bytes(text, bytes, (size_t)(end - bytes));
    json_text_syntax(text, "\"");
}

void json_text_frame(GString *text, const struct result_frame *frame)
{
    json_text_string(text, "{\"kind\":", result_frame_kind_names[frame->kind]);
    json_text_string(text, ",\"function\":", frame->function);
    json_text_string(text, ",\"file\":", frame->file);
    if (frame->line)
        json_text_count(text, ",\"line\":", frame->line);
    json_text_string(text, ",\"source\":", frame->source);
    json_text_string(text, ",\"module\":", frame->module);
    if (frame->offset && frame->offset <= INT64_MAX)
        json_text_count(text, ",\"offset\":", frame->offset);
    if (frame->inlined)
        json_text_syntax(text, ",\"inlined\":true");
    if (frame->guessed)
        json_text_syntax(text, ",\"guessed\":true");
    if (frame->tail_call)
        json_text_syntax(text, ",\"tail_call\":true");
    json_text_syntax(text, "}");
}
