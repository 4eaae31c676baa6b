/* Turns users' bytes into text. */
#include "safe_text.h"

#include <glib.h>

/* These reorder the text around them, or break the line. */
static bool controls_layout(gunichar c)
{
    return (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

static bool allowed(gunichar c, enum text_rule rule)
{
    if (!g_unichar_validate(c))
        return false;
    if (rule == TEXT_UTF8)
        return true;
    if (c == '\n' || c == '\t')
        return rule == TEXT_LINES;
    bool outside_xml = c == 0xfffe || c == 0xffff;
    return !g_unichar_iscntrl(c) && !controls_layout(c) && !outside_xml;
}

size_t safe_text_span(const char *bytes, enum text_rule rule)
{
    const char *at = bytes;
    for (;;) {
        while (*at >= ' ' && *at <= '~')
            at++;
        if (!*at || !allowed(g_utf8_get_char_validated(at, -1), rule))
            return (size_t)(at - bytes);
        at = g_utf8_next_char(at);
    }
}

char *safe_text(const char *bytes, enum text_rule rule)
{
    GString *text = g_string_new(NULL);
    for (;;) {
        size_t span = safe_text_span(bytes, rule);
        g_string_append_len(text, bytes, (gssize)span);
        if (!bytes[span])
            return g_string_free(text, false);
        g_string_append_printf(text, "\\x%02x", (unsigned char)bytes[span]);
        bytes += span + 1;
    }
}
