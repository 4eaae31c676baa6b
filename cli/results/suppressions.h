/* Globs for the functions and modules that a user wants left alone. */
#pragma once

#include "results.h"

struct suppressions;

/* Reads all of `paths`, which ends with a null. Returns null after saying what is wrong. */
struct suppressions *suppressions_load(char *const *paths);
void suppressions_free(struct suppressions *suppressions);

/* Whether a rule matches any frame of the stack. */
bool suppressions_match(struct suppressions *suppressions, const struct results *results,
                        struct result_stack stack);
