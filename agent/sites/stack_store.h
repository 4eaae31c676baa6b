/* Stores a stack in the site table, with the managed frames among the native ones. */
#pragma once

#include "workspace.h"

/* Stores the workspace's frames, whose managed ones have been named and located. It costs four
 * bytes for each frame that the thread's last stored stack does not share. Returns 0 if the table
 * is full. */
table_ref stack_store(struct workspace *workspace);
