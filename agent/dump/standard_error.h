/* Descriptor 2 is not always standard error: a program may close it, and get the number again for
 * a file of its data. Async-signal-safe. */
#pragma once

#include <stdbool.h>

/* Call it from the agent's constructor, before the program can close descriptor 2. */
void standard_error_prepare(void);

/* Whether descriptor 2 is the file that the process started with, one that the program has put
 * there by name, a terminal, or the same as standard output. */
bool standard_error_is_safe(void);

/* Says one short line, if that can do no harm. */
void standard_error_complain(const char *why);

/* Looks at descriptor 2 now, so that complaining needs no call but write from here on. */
void standard_error_enter_sandbox(void);
