/* Forces Ruby's collections, and only those that Ruby could have started by itself. */
#pragma once

#include "runtime/adapters/adapter.h"

/* Looks up what a collection will need. Call it where Ruby may allocate. */
void ruby_collect_prepare(void);

/* Runs an injection's minor and major collections. If Ruby may not collect now, it retracts the
 * injection and returns false. The caller holds the GVL, outside a collection. */
bool ruby_collect(struct injection injection);

/* Runs Ruby code, so it may switch threads and raise what another thread has sent. */
void ruby_compact(void);

/* One collection that poisons nothing and is no injection. It is minor unless a major one is due.
 * Returns false if Ruby may not collect now. Like ruby_compact, it runs Ruby code. */
bool ruby_collect_gently(void);
