/* Decides which injections are worth a costly collection.
 *
 * Each gets a minor collection, which frees a lost object while it is young. A major one costs ten
 * times as much and compaction a hundred times, so they go where an extension's code is new. */
#pragma once

#include "adapter.h"

/* The collections for one more injection, or 0 to skip it. `is_bundled` tells the extensions that
 * come with the runtime: they are seldom what is being tested, and get less. */
unsigned effort_plan(struct chance chance, bool (*is_bundled)(const struct module *),
                     bool can_compact);
