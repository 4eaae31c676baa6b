/* Makes a run's site table and streams, and starts its process. */
#pragma once

#include "launcher.h"

#include <signal.h>

/* As launcher_start. `mask` is the signal mask that runs start with. */
void run_spawn_start(const char *path, char **command, const sigset_t *mask);

/* Says why and returns false if it cannot. */
bool run_spawn(struct run *run);
