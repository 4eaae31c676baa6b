/* Records or dumps the stack at a fatal signal, and then lets the process die of it. */
#pragma once

#include <stdbool.h>

/* For the constructor. It does nothing unless `gc` or `oom` is listening, or `with_dump`. */
void crash_start(bool with_dump);

/* Stops catching the fatal signals, which get their former actions again. */
void crash_stop(void);
