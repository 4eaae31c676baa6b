/* Says what a run could not observe: on standard error, and in the results' `unseen`. */
#pragma once

#include "agent/shared/site_table.h"
#include "cli/results/results.h"

/* Says what kept the agent from recording everything. Returns false if it recorded nothing. */
bool table_explain_gaps(const struct site_table *table, const char *program,
                        struct results *results);

/* Gives the adapters' notes, and why runtimes were declined. Returns whether any was. */
bool table_explain_runtimes(const struct site_table *table, struct results *results);
