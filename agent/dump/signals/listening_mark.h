/* Shows `stackshake dump` whether its signal would reach the agent: see dump_protocol.h. */
#pragma once

#include <stdbool.h>

/* Async-signal-safe. It does nothing once the program has waited for the signal. */
void listening_mark_set(bool listening);
