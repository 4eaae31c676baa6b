/* Finds the cycles among threads that wait for each other's locks. */
#pragma once

#include "agent/shared/snapshot.h"
#include "runtime/adapters/adapter.h"

/* Sets each thread's `waits_for` and `deadlock`. The snapshot is of the current space. */
void deadlocks_find(struct snapshot *snapshot, const struct adapter *const *adapters);
