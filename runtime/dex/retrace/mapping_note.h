/* Reads the comments in which R8 adds facts to a mapping. They are JSON as Gson reads it when
 * lenient: strings may have single quotes or none. */
#pragma once

#include "text_slice.h"

/* Moves past `key` and its colon, wherever that is in the text. */
bool note_seek(struct slice *note, const char *key);

/* Takes the next string or number, without its quotes but with its escapes. Returns false at the
 * end of an object or array. */
bool note_take(struct slice *note, struct slice *value);

/* The number of inner frames that a rewriteFrame comment removes when `thrown` was thrown. */
uint32_t note_frames_to_remove(const char *note, struct slice thrown);

/* Changes a line of an outlined method to the caller's line, if `note` has an outlineCallsite. */
bool note_outline_caller_line(const char *note, uint32_t *line);
