/* Searches for lost blocks as the very last thing that a process does, if its `main` has returned.
 * In a run with an injection, only the process that met the failure searches. Where there is
 * LeakSanitizer, it decides, so its suppressions hold. */
#pragma once

#include <stdbool.h>

typedef int main_function(int argc, char **argv, char **environment);

/* Call it before libc registers the loader's destructors. */
void leak_search_start(void);

/* What libc is to call in place of `main`: the same, unless a search has been started. */
main_function *leak_search_wrap(main_function *main);

void leak_search_note_failure(void);

/* Takes each piece of text that a sanitizer prints. Returns whether it only names a lost block. */
bool leak_search_hear(const char *text);
