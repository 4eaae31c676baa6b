/* Writes a command as one line. It avoids $'...', which dash, Debian's /bin/sh, lacks. */
#include "shell_line.h"

#include "safe_text.h"

#include <glib.h>
#include <string.h>

#define PLAIN_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,/:@%="

/* Every shell starts with IFS set to space, tab and newline. $(printf '\n') would be empty. */
#define FINAL_NEWLINE "\"${IFS#??}\""

static void append_printf_call(GString *line, const char *word)
{
    g_string_append(line, "\"$(printf '");
    for (const char *at = word; *at; at++) {
        bool special = strchr("\\'!", *at) || (*at == '-' && at == word);
        if (*at == '\n')
            g_string_append(line, "\\n");
        else if (*at == '%')
            g_string_append(line, "%%");
        else if (special || !g_ascii_isprint(*at))
            g_string_append_printf(line, "\\%03o", (unsigned char)*at);
        else
            g_string_append_c(line, *at);
    }
    g_string_append(line, "')\"");
}

static void append_word(GString *line, const char *word)
{
    size_t length = strlen(word);
    bool assignment = line->len == 0 && strchr(word, '=');
    if (length > 0 && !assignment && *word != '=' && strspn(word, PLAIN_CHARACTERS) == length) {
        g_string_append(line, word);
        return;
    }
    size_t body_length = length;
    while (body_length > 0 && word[body_length - 1] == '\n')
        body_length--;
    g_autofree char *body = g_strndup(word, body_length);
    if (safe_text_span(body, TEXT_LINE) == body_length) {
        g_autofree char *quoted = g_shell_quote(body);
        g_string_append(line, quoted);
    } else {
        append_printf_call(line, body);
    }
    for (size_t i = body_length; i < length; i++)
        g_string_append(line, FINAL_NEWLINE);
}

char *shell_line(char *const *words)
{
    GString *line = g_string_new(NULL);
    for (; *words; words++) {
        if (line->len > 0)
            g_string_append_c(line, ' ');
        append_word(line, *words);
    }
    return g_string_free(line, false);
}
