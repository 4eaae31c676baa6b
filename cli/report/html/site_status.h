/* What became of a site under stress, or why it got none. */
#pragma once

#include "cli/results/results.h"

/* From the most alarming to the least. Each name is unique, and stands in the page's address. */
struct site_status {
    const char *name;
    const char *meaning;
    bool is_stressed;
};

/* It ends with a null name. */
extern const struct site_status site_statuses[];

/* An index into site_statuses. */
unsigned site_status_of(const struct result_site *site);
