/* The door to the isolated library. Behind it signals are blocked, one lock is held and the stack
 * is our own, so the code there can be ordinary C although its caller may be a signal handler on a
 * small stack. */
#pragma once

#include "isolated_library.h"

/* Loads the library. Returns null, or the reason for its failure. */
const char *isolated_call_start(void);

/* The same for a copy of the library that is there already. */
const char *isolated_call_start_with(const struct isolated_library *library);

/* Null until the library has started. Only its data may be used outside a call. */
extern __attribute__((visibility("hidden")))
const struct isolated_library *_Atomic isolated_library;

typedef void isolated_task(const struct isolated_library *library, void *argument);

/* Runs the task, unless the library is not loaded or its lock cannot be had. Costs two system
 * calls. */
void isolated_call(isolated_task *task, void *argument);

/* Several calls in a row, which share those two. Start with it zeroed. */
struct isolated_series {
    bool has_blocked_signals;
    uint64_t mask; /* from before */
};

void isolated_call_in_series(struct isolated_series *series, isolated_task *task, void *argument);

/* Signals stay blocked from the first call until this. */
void isolated_series_end(struct isolated_series *series);
