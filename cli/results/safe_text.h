/* Turns users' bytes into text. What may not appear as it is becomes \xNN, byte by byte. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum text_rule {
    TEXT_UTF8,  /* valid UTF-8 */
    TEXT_LINES, /* also no control characters but newline and tab: fit for terminals and XML */
    TEXT_LINE,  /* also no newline or tab */
};

/* Free the result with g_free. */
char *safe_text(const char *bytes, enum text_rule rule);

/* The length of the longest start of `bytes` that safe_text leaves as it is. */
size_t safe_text_span(const char *bytes, enum text_rule rule);
