/* Gives this process its record in the site table, and each thread its tallies there. A block is
 * labelled with the tally that it was added to. Lock-free and async-signal-safe. */
#pragma once

#include "agent/shared/heap_records.h"

/* What one thread counts with. When the thread ends, a later one may go on with it. */
struct tallier {
    int64_t drift; /* bytes that the process's total has yet to be told of */
    struct table_process *process;
    struct table_tally_page *page;
    uint32_t number; /* unlike any other here, or in a process that this one was forked from */
};

struct label {
    table_ref site; /* as in its tally */
    table_ref tally;
    table_ref process; /* an ancestor's, for a block that came through fork */
    uint32_t tallier;
};

/* Returns false if there is no memory. */
bool tallies_start(void);

/* The calling thread's, or null if there is no room or the thread has stopped. */
struct tallier *tallies_own(void);

/* The label of the tallier's own tally for `site`, or 0 if there is no room. */
uint32_t tallies_find(struct tallier *tallier, table_ref site);

const struct label *tallies_label(uint32_t label);

/* Whether more than one thread of this process has counted. */
bool tallies_are_shared(void);

/* This process's record, or null if it has counted nothing since fork. */
struct table_process *tallies_process(void);

/* Passes over the calling thread from now on, without a system call. */
void tallies_stop_in_thread(void);
