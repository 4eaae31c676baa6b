/* Adds up which sites `gc` has stressed over all its runs, for the results and the summary. */
#pragma once

#include "cli/stress/stress.h"

/* To begin, set `stress` and leave the rest zeroed. */
struct gc_tally {
    guint inconclusive; /* failures that did not repeat */
    struct stress *stress;
    GHashTable *over_budget; /* ids of sites */
    GHashTable *thinned;     /* the same for those that an adapter skipped */
    guint out_of_scope;
};

/* Adds a stressed run's sites and injections. */
void gc_tally_add(struct gc_tally *tally, struct run *run);

/* Gives the sites that `run` stressed this outcome. One cut short by the budget has not passed. */
void gc_tally_mark(struct gc_tally *tally, const struct run *run, enum site_outcome outcome);

/* Prints the summary, and frees what the tally holds. */
void gc_tally_finish(struct gc_tally *tally);
