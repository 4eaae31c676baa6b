/* What `sites` and `snapshot` make of a site table: totals, the top sites, and a results file. */
#pragma once

#include "cli/results/site_weight.h"
#include "cli/table/holdings.h"

/* Starts zeroed. */
struct site_summary {
    char *output, *sort;
    int top;
    gboolean is_verbose;
    enum site_weight weight; /* if `sort` is given */
    FILE *stream;            /* for the top sites */
};

void site_summary_add_flags(struct site_summary *summary, GOptionContext *context);

/* Call it after parsing the flags. On failure, says why. */
bool site_summary_check(struct site_summary *summary);

/* Prints and saves. `holdings` have been gathered. On failure, says why. */
bool site_summary_give(const struct site_summary *summary, struct site_table *table,
                       const struct holdings *holdings, char **command);

void site_summary_clear(struct site_summary *summary);

typedef struct site_summary SiteSummary; /* for g_auto */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SiteSummary, site_summary_clear)
