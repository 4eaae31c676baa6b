/* Injections as the command hands them from run to run, and as --only spells them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct listed_injection {
    uint64_t site;
    uint32_t hit;         /* a power of two; 0 for all the hits that a stressed site gets */
    uint32_t collections; /* enum collection; 0 for a failed allocation or the runtime's choice */
    bool after_extension; /* it was made after an extension had returned; no part of --only */
};

/* An empty array of struct listed_injection. */
GArray *injection_list_new(void);

static inline struct listed_injection *injection_list_at(const GArray *list, size_t index)
{
    return &g_array_index(list, struct listed_injection, index);
}

/* Appends the items of "SITE[:HIT[:KIND[+KIND]]],...", or says what is wrong with them. */
bool injection_list_parse(GArray *list, const char *text);

/* The reverse. Free it with g_free. */
char *injection_list_text(const GArray *list);

/* The action of a result_injection: "minor and major", or INJECTION_FAIL. The text is interned. */
const char *injection_action(const struct listed_injection *injection);
