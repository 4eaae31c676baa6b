/* Finds out from /proc whether a process's agent would get a request for a dump. */
#pragma once

#include <sys/types.h>

/* Returns the thread to signal. Otherwise returns 0 and stores why in `*problem`, for g_free. */
pid_t dump_target_thread(pid_t pid, char **problem);
