/* What `gc` and `oom` have in common: their options, the run without injections, replay commands
 * and findings. */
#pragma once

#include "launcher.h"
#include "results.h"
#include "site_filter.h"
#include "table_names.h"

struct stress {
    enum run_mode mode;
    char **command;

    /* The options. */
    char *output;
    double timeout, budget; /* seconds, or 0 */
    GArray *only;           /* of struct listed_injection, or null */
    gboolean compares_output, stops, in_gdb;
    struct site_filter filter;

    char *program;
    int64_t deadline;  /* of the budget, as in run_orders */
    struct run *usual; /* the run without injections */
    struct results *results;
    struct table_names *names;
};

/* Adds the shared options to `context`, parses, and starts the launcher. Only `mode` is set before.
 * Says why and returns false if the command cannot be stressed. */
bool stress_start(struct stress *stress, GOptionContext *context, int argc, char **argv);

/* Whether the options ask for one run under a debugger, and that run's exit status. */
bool stress_is_debugging(const struct stress *stress);
int stress_debug(struct stress *stress);

/* Runs the command without injections, unseen. Says why and returns false unless it passes. */
bool stress_run_usual(struct stress *stress);

/* A quiet run with only the `chosen` injections, which may be none, and the timeout for a hang. */
struct run_request stress_request(const struct stress *stress, const GArray *chosen);

/* Whether a run ended otherwise than the usual one. An interrupted run has not failed. */
bool stress_has_failed(const struct stress *stress, const struct run *run);

/* "exited with status 1". Free it with g_free. */
char *stress_describe_ending(const struct stress *stress, const struct run *run);

/* The command line that runs with only these injections. Free it with g_free. */
char *stress_replay_line(const struct stress *stress, const GArray *injections);

/* Adds a failed run and all its injections to the results, as a finding. */
void stress_add_finding(struct stress *stress, struct run *run);

/* Saves the results and the seen list if that was asked for, and frees everything. Returns
 * `status`, unless saving fails or a signal cut the work short. */
int stress_finish(struct stress *stress, int status);

/* Says why and returns false if results could not be saved at `path`, which may be null. It is
 * better to learn that before a long run. */
bool stress_check_output(const char *path);
