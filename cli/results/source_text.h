/* Reads the lines of source that frames name. */
#pragma once

#include "results.h"

/* The line as it is in the file now, without indentation and cut to a length that can be shown. It
 * is null if the file is not at hand, or the line is empty. Free it with g_free. */
char *source_text_of(const struct result_frame *frame);

/* Sets `source` in the frames of findings, and in all that the user maintains. */
void source_text_keep(struct results *results);
