/* Where a dump goes: standard error, a file, or the socket of `stackshake dump`. All but
 * output_prepare is async-signal-safe. */
#pragma once

#include "agent/shared/buffer.h"

/* `path` is the pattern of the dump file, or null. For the constructor. */
void output_prepare(const char *path);

/* For the daemon thread, which blocks the signals of a full disk and of a closed pipe. */
void output_print(const struct buffer *text);

/* Returns a socket, or a negative number if nobody with a right to the dump listens. */
int output_connect(uint64_t token);
void output_send(int socket, const struct buffer *message);
