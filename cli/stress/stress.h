/* How `gc` and `oom` begin and end: their options, the run without injections, and the results. */
#pragma once

#include "cli/results/results.h"
#include "cli/results/site_filter.h"
#include "cli/run/launcher.h"
#include "cli/table/table_names.h"

enum {
    TRACKING_SLOWDOWN = 3 /* of a run that takes the stack of every object, for its time limit */
};

struct stress {
    enum run_mode mode;
    char **command;

    /* What the command line asked for. */
    char *output;
    double timeout, budget; /* seconds, or 0 */
    GArray *only;           /* of struct listed_injection, or null */
    GPtrArray *places; /* the other items of --only; their sites join `only` after the usual run */
    gboolean compares_output, seeks_leaks, stops, in_gdb, is_verbose, ignores_failing;
    struct site_filter filter;

    char *program;
    int64_t deadline;    /* of the budget, as in run_orders */
    struct run *usual;   /* the run without injections, or a first one that passed with them */
    GArray *kept;        /* ids of the sites whose objects every run keeps alive */
    bool counts_touches; /* a touch of freed memory is a failure by itself */
    GPtrArray *ignored_tests, *focused_tests; /* their names; see failing_tests.h */
    const char *selected_test;                /* the only one that stress_request runs, or null */
    struct results *results;
    struct table_names *names;
};

/* Adds the shared options to `context`, parses, and starts the launcher. Only `mode` is set before.
 * Says why and returns false if the command cannot be stressed. */
bool stress_start(struct stress *stress, GOptionContext *context, int argc, char **argv);

/* Runs the command without injections, unseen. Says why and returns false unless it passes. Its
 * output is then shown, unless it ends as `shown` did, which may be null. */
bool stress_run_usual(struct stress *stress, const struct run *shown);

/* Takes over a run that has passed with injections, in place of that. Says why and returns false if
 * the agent did not see the command. */
bool stress_take_as_usual(struct stress *stress, struct run *run);

/* --budget counts from the first call. The usual run ends with one. */
void stress_start_budget(struct stress *stress);

/* Whether a shorter search is worth a try. A quicker command is mostly its start. */
static inline bool stress_is_slow(const struct stress *stress)
{
    return stress->usual->seconds > 1;
}

/* Says why the stress has not come to a result, and keeps the first such reason for the verdict.
 * Returns EXIT_TROUBLE. */
G_GNUC_PRINTF(2, 3) int stress_give_up(const struct stress *stress, const char *format, ...);

/* A quiet run with only the `chosen` injections, which may be none, and the timeout for a hang. */
struct run_request stress_request(const struct stress *stress, const GArray *chosen);

/* The exit status when nothing was found. That is no success if nothing was tested; it says so. */
int stress_clean_status(const struct stress *stress);

/* Saves the results and the seen list if that was asked for, and frees everything. Returns
 * `status`, unless saving fails or a signal cut the work short. */
int stress_finish(struct stress *stress, int status);
