/* Which runs `gc` makes. */
#pragma once

#include "gc_tally.h"

struct gc {
    struct stress stress;
    gboolean keeps_going;
    GArray *excluded; /* ids of the sites that are filtered out, or that findings have named */
    GPtrArray *explained_types; /* as in rules_check */
    bool has_shown_output, has_checked_rules;
    struct run *first_run; /* stressed, and not yet judged; it may be the usual run too */
    struct gc_tally tally;
};

/* Runs the command until there is a usual run. Says why and returns false if it cannot be
 * stressed. */
bool hunt_begin(struct gc *gc);

/* Prints each finding as it is made, and returns the exit status. */
int hunt_all(struct gc *gc);
