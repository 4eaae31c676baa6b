/* Text and frames as JSON values. */
#include "frame_json.h"

#include "safe_text.h"

json_t *text_json(const char *bytes)
{
    if (!bytes)
        return NULL;
    g_autofree char *text = safe_text(bytes, TEXT_UTF8);
    return json_string_nocheck(text);
}

json_t *results_frame_json(const struct result_frame *frame)
{
    json_t *object = json_pack("{ss}", "kind", result_frame_kind_names[frame->kind]);
    json_object_set_new(object, "function", text_json(frame->function));
    json_object_set_new(object, "file", text_json(frame->file));
    if (frame->line)
        json_object_set_new(object, "line", json_integer(frame->line));
    json_object_set_new(object, "module", text_json(frame->module));
    if (frame->offset && frame->offset <= INT64_MAX)
        json_object_set_new(object, "offset", json_integer((json_int_t)frame->offset));
    if (frame->inlined)
        json_object_set_new(object, "inlined", json_true());
    if (frame->guessed)
        json_object_set_new(object, "guessed", json_true());
    return object;
}
