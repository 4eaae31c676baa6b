/* --shard, --seen and --suppressions: which sites a run of gc or oom leaves out. */
#pragma once

#include "results.h"

/* Starts zeroed. */
struct site_filter {
    uint64_t shard;       /* from 0: this run takes the ids with id % shard_count == shard */
    uint64_t shard_count; /* 1 without --shard */
    struct seen_list *seen;
    struct suppressions *suppressions;
    unsigned counts[OMISSION_COUNT];

    char *shard_text;
    char *seen_path;
    char **suppression_paths;
};

void site_filter_add_flags(struct site_filter *filter, GOptionContext *context);

/* Call after parsing the flags, with "gc" or "oom". On failure, says why. */
bool site_filter_open(struct site_filter *filter, const char *mode);
void site_filter_close(struct site_filter *filter);

/* Whether a site that is in scope is to be stressed. If not, it notes why in the site. The site's
 * stack is needed only if there are suppressions. */
bool site_filter_admits(struct site_filter *filter, const struct results *results,
                        struct result_site *site);

/* Whether a crash with this stack is to be SITE_SUPPRESSED instead of a finding. */
bool site_filter_suppresses(struct site_filter *filter, const struct results *results,
                            struct result_stack crash);

/* Says how many sites were left out and why, if any were. */
void site_filter_explain(const struct site_filter *filter);

/* Whether there were sites in scope, but none for this run: a finished job, not a failed one. */
bool site_filter_left_nothing(const struct site_filter *filter);

/* Brings the seen list, if any, up to date with the sites' outcomes. On failure, says why. */
bool site_filter_record(const struct site_filter *filter, const struct results *results);
