/* Recognises a process that waiting any longer would not help. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Whether every thread waits, with no time limit, for a lock or condition that only one of the
 * others could release. False if that cannot be told. */
bool process_is_deadlocked(pid_t pid);
