/* Gets the dump of a process: from its agent if that can be asked, and otherwise from outside. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct snapshot;

enum dump_flags {
    DUMP_HIDES_RUNTIME = 1 << 0,
    /* The process descends from this one and is about to be killed, so it may be stopped whole. */
    DUMP_OF_DOOMED_CHILD = 1 << 1,
};

/* Fills an empty snapshot, with files, lines and inlined calls. Otherwise stores why not in
 * `*problem`, for g_free. */
bool dump_fetch(pid_t pid, unsigned flags, struct snapshot *snapshot, char **problem);

/* The same as text, or else a line that says why there is none. Free it with g_free. */
char *dump_fetch_text(pid_t pid);
char *dump_fetch_text_with(pid_t pid, unsigned flags);
