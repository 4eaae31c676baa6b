/* How the parsers say why they refuse their input. */
#pragma once

#include <stackshake/register_map.h>

#define OUT_OF_MEMORY "there is not enough memory"

/* Fills in `error`, which may be null. Returns false, for `return refuse(...)`. */
static inline bool refuse(struct shake_format_error *error, size_t offset, const char *reason)
{
    if (error)
        *error = (struct shake_format_error){offset, reason};
    return false;
}
