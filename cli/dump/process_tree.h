/* Processes and their descendants, as /proc lists them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* `root` and its living descendants as an array of pid_t, each before its own children. Those in
 * `left_out`, which may be null, are passed over with their descendants. */
GArray *process_tree_list(pid_t root, const GArray *left_out);

bool process_tree_has(const GArray *pids, pid_t pid);

/* A value in /proc/PID/status, for g_free; or null. */
char *process_tree_status(pid_t pid, const char *field);

/* Whether any of its threads has not ended. */
bool process_tree_is_alive(pid_t pid);

/* The id by which the process knows itself, which differs in a container. */
pid_t process_tree_inner_id(pid_t pid);
