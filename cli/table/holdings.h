/* What the processes of a run that follows frees hold at each site: the sums of their tallies. */
#pragma once

#include "agent/shared/site_table.h"
#include "cli/results/results.h"

struct holdings;

struct holdings *holdings_new(void);
void holdings_free(struct holdings *holdings);

typedef struct holdings Holdings; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Holdings, holdings_free)

/* Call it often while the run goes on. Once tallies take much of the table, it sums those of the
 * processes that have ended, and hands their pages on. So a build with any number of them fits. */
void holdings_make_room(struct holdings *holdings, struct site_table *table);

enum holders {
    ALL_PROCESSES,     /* each as it was when it ended */
    RUNNING_PROCESSES, /* for live bytes; the peak may be any one's */
};

/* Sums the tallies that are left. Call it once. */
void holdings_gather(struct holdings *holdings, const struct site_table *table,
                     enum holders holders);

/* Unknown for a site whose frees are not followed. */
struct result_holding holdings_at(const struct holdings *holdings, const struct site_table *table,
                                  const struct table_site *site);
