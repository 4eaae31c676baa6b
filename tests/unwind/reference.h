/* Compares the unwinder with glibc's backtrace, which uses libgcc's. */
#pragma once

#include <stdbool.h>

/* Whether shake_backtrace and shake_capture give backtrace's frames from the caller outwards, the
 * walk is complete, and shake_stack_id is the hash of those frames. Prints both stacks if not. */
bool stack_matches_reference(void);
