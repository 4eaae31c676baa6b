/* Finds the line of source that a frame names. */
#include "source_line.h"

#include "safe_text.h"

#include <string.h>
#include <sys/stat.h>

enum {
    MAX_FILE_SIZE = 64 << 20, /* SQLite as one file has 9 MB */
    MAX_SHOWN_BYTES = 200,
};

char *source_line_of(const struct result_frame *frame)
{
    struct stat status;
    if (!frame->file || frame->line == 0 || stat(frame->file, &status) != 0 ||
        !S_ISREG(status.st_mode) || status.st_size > MAX_FILE_SIZE)
        return NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(frame->file, false, NULL);
    const char *at = file ? g_mapped_file_get_contents(file) : NULL;
    if (!at)
        return NULL;

    const char *end = at + g_mapped_file_get_length(file);
    for (uint32_t line = 1; line < frame->line; line++) {
        at = memchr(at, '\n', (size_t)(end - at));
        if (!at)
            return NULL;
        at++;
    }
    g_autofree char *line = g_strndup(at, MIN((size_t)(end - at), MAX_SHOWN_BYTES));
    line[strcspn(line, "\n")] = '\0';
    g_strstrip(g_strdelimit(line, "\t", ' '));
    return *line ? safe_text(line, TEXT_LINE) : NULL;
}
