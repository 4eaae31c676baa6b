/* All processes of a run that has a session of its own. A process group would not do: timeout(1),
 * ninja and shells with job control start new ones. Use these until the run has been waited for,
 * while nothing else can get the session's id. */
#pragma once

#include "launcher.h"

void run_session_kill(const struct run *run);

/* The dumps of its processes as text, for g_free, or null if none is left. */
char *run_session_dump(const struct run *run);
