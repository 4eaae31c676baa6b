/* Gets the agent into a command. On failure, each function says why. */
#pragma once

#include <stdbool.h>

/* Finds `name` as a shell would. Returns its absolute path, for g_free, or null. */
char *preload_find_program(const char *name);

/* Why the loader would not preload a library into a program, such as "is setuid", or null. */
const char *preload_obstacle(const char *path);

/* As preload_find_program, but a program with an obstacle is refused. */
char *preload_find_command(const char *name);

/* The agent's folder, for g_free; or null, silently. */
char *preload_folder(void);

/* Changes this process's environment so that the programs it starts load the agent. */
bool preload_export(void);
