/* Reads a large JSON object piece by piece: Jansson's tree of a whole results file would take
 * ten times the file's size. Jansson still parses every value. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

struct json_reader {
    const char *start;
    const char *at;
    const char *end;
    char *problem; /* the first one; free it with g_free */
};

/* Notes a problem, and returns false. */
__attribute__((format(printf, 2, 3))) bool json_reader_fail(struct json_reader *reader,
                                                            const char *format, ...);

/* Reads the whole text as one object, or returns null. The arrays under `lazy_keys` are skipped,
 * and each stands in the result as its position in the text; any other value there, as null. */
json_t *json_outline_read(struct json_reader *reader, const char *const *lazy_keys);

/* Calls `visit` with each item of a skipped array, until it returns false. */
bool json_outline_each(struct json_reader *reader, const json_t *position,
                       bool (*visit)(json_t *item, void *context), void *context);
