/* Finds the line of source that a frame names. */
#pragma once

#include "cli/results/results.h"

/* Starts zeroed for each stack. */
struct source_quoter {
    unsigned count;
    const struct result_frame *last;
};

/* The line to show under the stack's next frame, without indentation and safe to print. It is null
 * if the file is not at hand, or the line would add little. Free it with g_free. */
char *source_line_next(struct source_quoter *quoter, const struct result_frame *frame);
