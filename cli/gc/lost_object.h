/* Finds the object whose loss makes a command fail, and proves it. */
#pragma once

#include "cli/stress/stress.h"

struct lost_object {
    uint64_t site;             /* that made it */
    struct result_lost result; /* what it points to lasts as long as the results */
    const char *suspect_type;  /* of an object that has evidently broken a rule, or null */
};

/* `evidence` is a run that has failed with just the blamed injections, and `patience` is as for
 * blame_injections. Returns false if there is no proof. */
bool lost_object_find(const struct stress *stress, const struct run *evidence, unsigned patience,
                      struct lost_object *lost);
