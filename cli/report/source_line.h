/* Finds the line of source that a frame names. */
#pragma once

#include "results.h"

/* The line without its indentation, safe to print; or null if the file is not at hand.
 * Free it with g_free. */
char *source_line_of(const struct result_frame *frame);
