/* Tells which of a run's lost blocks are the work of its failed allocation. The search for them
 * takes runs of its own, since it changes what freed memory holds. */
#pragma once

#include "cli/stress/stress.h"

struct oom_leaks;

/* Learns what the command leaves without any failure. Says why and returns null if it cannot. */
struct oom_leaks *oom_leaks_new(struct stress *stress);
void oom_leaks_free(struct oom_leaks *leaks);

/* Makes a request one for a search. */
void oom_leaks_ask(struct run_request *request);

/* Whether such a run has come as far as its search. */
bool oom_leaks_were_sought(const struct run *run);

/* Whether it has lost more blocks of some site than the run without failures leaves there. */
bool oom_leaks_found(const struct oom_leaks *leaks, const struct run *run);

/* Adds those as one finding. Returns false if suppressions match them all. */
bool oom_leaks_add_finding(const struct oom_leaks *leaks, struct run *run, uint64_t failed_site);
