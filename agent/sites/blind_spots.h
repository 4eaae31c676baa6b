/* Notes in the site table what escapes the agent, so that the command can say so. Outside a run
 * these do nothing. They are async-signal-safe, work in the child of vfork, and keep errno. */
#pragma once

#include "agent/shared/site_table.h"

void blind_spots_note(enum blind_spot_kind kind, const char *name);

/* A program that the agent is not in cannot say so. Instead each start of one is counted, with 1
 * before the attempt and -1 if that fails, and each arrival of the agent takes one away. */
void blind_spots_count_start(const char *path, int change);

/* The same for execveat's `folder` and `path`. */
void blind_spots_count_start_at(int folder, const char *path, int change);

void blind_spots_note_arrival(const char *first_argument);
