/* Asks a process's agent for a dump, which needs no right to trace it. */
#pragma once

#include "agent/shared/snapshot.h"

#include <sys/types.h>

/* Fills an empty snapshot. Otherwise stores why not in `*problem`, for g_free. A process whose
 * agent is not listening gets no signal. */
bool agent_request_dump(pid_t pid, struct snapshot *snapshot, char **problem);
