/* Adds up which sites `gc` has stressed over all its runs, for the results and the summary. */
#pragma once

#include "cli/stress/stress.h"

/* To begin, set `stress` and leave the rest zeroed. */
struct gc_tally {
    guint inconclusive; /* failures that did not repeat */
    struct stress *stress;
    bool has_usual_sites;
};

/* Adds a stressed run's sites and injections. */
void gc_tally_add(struct gc_tally *tally, struct run *run);

/* Gives the sites that `run` stressed this outcome. One cut short by the budget has not passed. */
void gc_tally_mark(struct gc_tally *tally, const struct run *run, enum site_outcome outcome);

/* Prints the summary. */
void gc_tally_finish(struct gc_tally *tally);
