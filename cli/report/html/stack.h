/* Writes frames and stacks as plain HTML. */
#pragma once

#include "cli/results/results.h"

/* The function in bold, its place and its marks. */
void html_write_frame(FILE *stream, const struct result_frame *frame);

/* Folds the frames of runtimes and libraries, but no line of the user's. `end` may be null. */
void html_write_stack(FILE *stream, const struct results *results, struct result_stack stack,
                      const char *end);
