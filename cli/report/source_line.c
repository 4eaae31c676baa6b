/* Finds the line of source that a frame names. */
#include "source_line.h"

#include "cli/results/safe_text.h"

#include <string.h>
#include <sys/stat.h>

enum {
    MAX_FILE_SIZE = 64 << 20, /* SQLite as one file has 9 MB */
    MAX_SHOWN_BYTES = 200,
    LINES_PER_STACK = 2, /* the first is often a mere wrapper of malloc */
};

static char *read_line(const struct result_frame *frame)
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

char *source_line_next(struct source_quoter *quoter, const struct result_frame *frame)
{
    const struct result_frame *last = quoter->last;
    bool repeats = last && last->file == frame->file && last->line == frame->line;
    char *line = quoter->count < LINES_PER_STACK && !repeats ? read_line(frame) : NULL;
    if (line)
        *quoter = (struct source_quoter){quoter->count + 1, frame};
    return line;
}
