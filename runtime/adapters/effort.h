/* Decides which injections are worth a costly collection.
 *
 * Each gets a minor collection, which frees a lost object while it is young. A major one costs ten
 * times as much and compaction a hundred times, so they go where an extension's code is new. */
#pragma once

#include "adapter.h"

/* The collections for one more injection. The runtime's own code and the extensions that come with
 * it are seldom what is being tested: they are no suspects, and get less. */
unsigned effort_plan(struct chance chance, bool is_suspect, bool can_compact);
