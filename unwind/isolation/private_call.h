/* The door to the private library. Behind it signals are blocked, one lock is held and the stack is
 * our own, so the code there can be ordinary C although its caller may be a signal handler on a
 * small stack. */
#pragma once

#include "private_library.h"

/* Loads the library. Returns null, or the reason for its failure. */
const char *private_call_start(void);

/* Null until the library has started. Only its data may be used outside a call. */
extern __attribute__((visibility("hidden"))) const struct private_library *_Atomic private_library;

typedef void private_task(const struct private_library *library, void *argument);

/* Runs the task, unless the library is not loaded or its lock cannot be had. Costs two system
 * calls. */
void private_call(private_task *task, void *argument);
