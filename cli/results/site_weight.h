/* The measures by which sites are ranked, and by which a graph is drawn. */
#pragma once

#include "cli/base/message.h"
#include "results.h"

#include <string.h>

enum site_weight {
    WEIGHT_COUNT,
    WEIGHT_BYTES,
    WEIGHT_LIVE,
    WEIGHT_PEAK,
};

static const char *const weight_names[] = {"count", "bytes", "live", "peak"};
#define WEIGHT_NAMES "count, bytes, live or peak"

/* Reads the value of --sort, or says what is wrong with it. */
static inline bool weight_parse(const char *text, enum site_weight *weight)
{
    for (*weight = WEIGHT_COUNT; *weight <= WEIGHT_PEAK; ++*weight)
        if (strcmp(text, weight_names[*weight]) == 0)
            return true;
    message("--sort takes " WEIGHT_NAMES ", not '%s'", text);
    return false;
}

static inline bool weight_needs_frees(enum site_weight weight)
{
    return weight == WEIGHT_LIVE || weight == WEIGHT_PEAK;
}

static inline uint64_t site_weight(const struct result_site *site, enum site_weight weight)
{
    return weight == WEIGHT_COUNT   ? site->hits
           : weight == WEIGHT_BYTES ? site->bytes
           : weight == WEIGHT_LIVE  ? site->held.live_bytes
                                    : site->held.peak_bytes;
}

/* Orders two struct result_site, the heavier first. `weight` points to an enum site_weight. */
static inline gint sites_by_weight(gconstpointer left, gconstpointer right, gpointer weight)
{
    const struct result_site *a = left, *b = right;
    uint64_t x = site_weight(a, *(enum site_weight *)weight);
    uint64_t y = site_weight(b, *(enum site_weight *)weight);
    if (x != y)
        return x > y ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}
