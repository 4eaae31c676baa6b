/* Asks a process for a dump, and names its frames from outside. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct snapshot;

/* Fills an empty snapshot, with files, lines and inlined calls. Otherwise stores why not in
 * `*problem`, for g_free. A process whose agent is not listening gets no signal. */
bool dump_fetch(pid_t pid, struct snapshot *snapshot, char **problem);

/* The dumps of those `pids` that are in process group `group`, as text, for g_free. For a process
 * that gives none, it says why. */
char *dump_text_of_group(pid_t group, const _Atomic pid_t *pids, size_t count);
