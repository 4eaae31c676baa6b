/* Shrinks a list of injections that makes a command fail. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Runs the command with only these injections. It may wrongly say no. */
typedef bool failure_test(const GArray *injections, void *context);

/* A failure that needs more is one of timing. */
enum {
    MINIMISE_MAX_NEEDED = 8
};

/* Returns a new list, in the old order, from which no injection can be taken without the failure
 * going away. A result of k injections out of n takes about k log n tests. The list is empty
 * if the failure did not repeat, and null if it needs too many. */
GArray *minimise(const GArray *failing, failure_test *fails, void *context);

/* The first step of that, for a list of anything: a new list, of neighbours, that fails with its
 * last item and not without. It takes about log n tests, and is empty if the whole list does not
 * fail. */
GArray *minimise_to_last(const GArray *list, failure_test *fails, void *context);
