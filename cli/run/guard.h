/* A process that ends the runs under way if this one is killed, which SIGKILL leaves it no time to
 * do itself. It has a session of its own, so it also outlives a kill of the whole process group. */
#pragma once

#include <sys/types.h>

/* Call it before the first run, while this process is small and has no table. */
void guard_start(void);

/* Call the first before a run is started, and the second with its pid, or 0 if that has failed. */
void guard_expect_run(void);
void guard_note_start(pid_t run);

/* Call it before the run is waited for, while nothing else can get its pid. */
void guard_note_end(pid_t run);
