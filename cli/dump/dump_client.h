/* Asks a process for a dump, and names its frames from outside. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct snapshot;

/* Fills an empty snapshot, with files, lines and inlined calls. Otherwise stores why not in
 * `*problem`, for g_free. A process whose agent is not listening gets no signal. */
bool dump_fetch(pid_t pid, struct snapshot *snapshot, char **problem);

/* The same as text, or else a line that says why there is none. Free it with g_free. */
char *dump_fetch_text(pid_t pid);
