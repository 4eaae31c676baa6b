/* Where the dump leaves a crash's stack or a hang's dump for the command that runs the stress.
 * All of it is async-signal-safe. */
#pragma once

#include "runtime/adapters/adapter.h"

/* Whether this process runs under `gc` or `oom`, which want to hear of crashes. */
bool incident_is_wanted(void);

/* Records the crashing thread's stack in the site table. The first crash of a run is kept.
 * `managed` may be null. Needs 6 KiB of stack. */
void incident_record_crash(int signal, struct native_stack stack,
                           const struct dumped_frame *managed, size_t managed_count);

/* Notes that the program has touched a trap. Returns true for the run's first touch, whose stack
 * the caller then records. */
bool incident_claim_touch(void);
void incident_record_touch(struct native_stack stack, const struct dumped_frame *managed,
                           size_t managed_count);
