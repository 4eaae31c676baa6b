/* Chooses the lines of source that a stack quotes on a terminal. */
#include "source_line.h"

#include "cli/results/safe_text.h"
#include "cli/results/source_text.h"

enum {
    LINES_PER_STACK = 2 /* the first is often a mere wrapper of malloc */
};

char *source_line_next(struct source_quoter *quoter, const struct results *results,
                       const struct result_frame *frame)
{
    const struct result_frame *last = quoter->last;
    bool repeats = last && last->file == frame->file && last->line == frame->line;
    if (quoter->count == LINES_PER_STACK || repeats)
        return NULL;
    g_autofree char *line =
        results->sources == SOURCES_SAVED ? g_strdup(frame->source) : source_text_of(frame);
    if (!line)
        return NULL;
    *quoter = (struct source_quoter){quoter->count + 1, frame};
    return safe_text(line, TEXT_LINE);
}
