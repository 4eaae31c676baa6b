/* Replays: the command line that repeats a finding, and its one run under a debugger. */
#pragma once

#include "stress.h"

/* The command line that runs with only these injections. Free it with g_free.
 */
char *replay_line(const struct stress *stress, const GArray *injections);

/* The same with this text for --only, or for null without that option. */
char *replay_line_with(const struct stress *stress, const char *only);

/* Whether the options have --gdb or --stop. */
bool replay_is_debugged(const struct stress *stress);

/* Starts the launcher with gdb around the command, or says why not. `own_preload` is LD_PRELOAD as
 * it was before the agent was added, or null. */
bool replay_start_gdb(const struct stress *stress, const char *own_preload);

/* Makes the debugged run, and returns the exit status. */
int replay_debug(const struct stress *stress);

/* Says that --only made no injection, and returns the exit status. */
int replay_not_reached(const struct stress *stress);
