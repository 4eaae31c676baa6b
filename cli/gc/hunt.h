/* The runs of `gc` that follow the one without stress. */
#pragma once

#include "gc_tally.h"
#include "sensitive.h"

struct gc {
    struct stress stress;
    gboolean keeps_going;
    GArray *excluded; /* ids of the sites that are filtered out, or that findings have named */
    GPtrArray *explained_types; /* as in rules_check */
    struct sensitivity sensitivity;
    bool has_shown_output;
    struct gc_tally tally;
};

/* Prints each finding as it is made, and returns the exit status. */
int hunt_all(struct gc *gc);
