/* Reads a text file that a user may have saved with any editor. */
#include "text_file.h"

#include "cli/base/message.h"

#include <errno.h>
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A million sites take about 200 MB. */
static const size_t max_size = (size_t)4 << 30;

/* Returns what is wrong, or null. A binary file is refused at its first block. */
static const char *read_all(FILE *stream, GString *text)
{
    char block[1 << 16];
    for (size_t size; (size = fread(block, 1, sizeof block, stream)) > 0;) {
        if (memchr(block, '\0', size))
            return "it is binary or UTF-16, and must be UTF-8 text";
        if (text->len + size > max_size)
            return "it is larger than 4 GiB";
        g_string_append_len(text, block, (gssize)size);
    }
    return ferror(stream) ? strerror(errno) : NULL;
}

char *text_file_read(const char *path, size_t *size)
{
    GString *text = g_string_new(NULL);
    FILE *stream = fopen(path, "re");
    const char *problem = stream ? read_all(stream, text) : strerror(errno);
    if (stream)
        fclose(stream);
    if (problem)
        message("cannot read %s: %s", path, problem);
    if (g_str_has_prefix(text->str, BYTE_ORDER_MARK))
        g_string_erase(text, 0, sizeof BYTE_ORDER_MARK - 1);
    if (size)
        *size = text->len;
    return g_string_free(text, problem != NULL);
}

char **text_file_lines(const char *path)
{
    g_autofree char *text = text_file_read(path, NULL);
    if (!text)
        return NULL;
    char **lines = g_strsplit_set(text, strchr(text, '\n') ? "\n" : "\r", -1);
    for (char **line = lines; *line; line++)
        g_strstrip(*line);
    return lines;
}
