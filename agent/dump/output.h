/* Where a dump goes: standard error, a file, or the socket of `stackshake dump`. All but
 * output_prepare is async-signal-safe. */
#pragma once

#include "buffer.h"

/* `path` is the pattern of the dump file, or null. For the constructor. */
void output_prepare(const char *path);

/* For the daemon thread, which a full disk or a closed pipe cannot hurt: it blocks their signals.
 */
void output_print(const struct buffer *text);

/* Returns a socket, or a negative number if nobody with a right to the dump listens. */
int output_connect(uint64_t token);
void output_send(int socket, const struct buffer *message);

/* Says on standard error why there is no dump. */
void output_complain(const char *why);

/* Looks at standard error now, so that output_complain needs no call but write from here on. */
void output_enter_sandbox(void);
