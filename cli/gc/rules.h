/* Makes findings of the runtime's rules that an extension breaks. */
#pragma once

#include "cli/stress/stress.h"

/* Runs the command again if its usual run has raised a suspicion. A breach on an object of one of
 * the `explained_types`, which are interned names, is the bug of an earlier finding.
 * `witness` is another run that has checked the rules, or null. */
void rules_check(struct stress *stress, GPtrArray *explained_types, const struct run *witness);
