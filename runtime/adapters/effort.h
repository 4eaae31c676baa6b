/* Decides which injections are worth a costly collection.
 *
 * Each gets a minor collection, which frees a lost object while it is young. A major one costs ten
 * times as much and compaction a hundred times, so they go where an extension's code is new. */
#pragma once

#include "adapter.h"

/* The collections for one more injection, or 0 to skip it. An extension that comes with the
 * runtime is seldom what is being tested: unless it is chosen it is no suspect, and gets less. */
unsigned effort_plan(struct chance chance, bool is_suspect, bool can_compact);
