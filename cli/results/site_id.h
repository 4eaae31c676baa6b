/* A site id as stored files spell it: 16 hexadecimal digits. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    SITE_ID_DIGITS = 16
};

static inline bool site_id_parse(const char *text, uint64_t *id)
{
    if (strspn(text, "0123456789abcdefABCDEF") != SITE_ID_DIGITS || text[SITE_ID_DIGITS])
        return false;
    *id = g_ascii_strtoull(text, NULL, 16);
    return true;
}
