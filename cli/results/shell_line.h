/* Writes a command as one line that a POSIX shell runs with exactly the same arguments. */
#pragma once

/* `words` ends with a null. The line is valid UTF-8 without control characters, whatever bytes
 * the words hold. Free it with g_free. */
char *shell_line(char *const *words);
