/* Chooses the lines of source that a stack quotes on a terminal. */
#pragma once

#include "cli/results/results.h"

/* Starts zeroed for each stack. */
struct source_quoter {
    unsigned count;
    const struct result_frame *last;
};

/* The line to show under the stack's next frame, without indentation and safe to print. It is null
 * if the line is not at hand, or would add little. Free it with g_free. */
char *source_line_next(struct source_quoter *quoter, const struct results *results,
                       const struct result_frame *frame);
