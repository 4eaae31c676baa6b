/* Records or dumps the stack at a fatal signal, and then lets the process die of it. */
#pragma once

#include <stdbool.h>

/* For the constructor. It does nothing unless `gc` or `oom` is listening, or `with_dump`. */
void crash_start(bool with_dump);

/* Sees to it that the fault of a trap comes here first, even if the program has a handler of its
 * own. Returns false if that cannot be done. */
bool crash_arm_trap(void);

/* Stops catching the fatal signals, which get their former actions again. */
void crash_stop(void);
