/* Gets the agent into a command. On failure, each function says why. */
#pragma once

#include <stdbool.h>

/* Finds `name` as a shell would, and checks that the loader would preload a library into it.
 * Returns its path, for g_free, or null. */
char *preload_find_command(const char *name);

/* Changes this process's environment so that the programs it starts load the agent. */
bool preload_export(void);
