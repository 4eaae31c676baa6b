/* Prints a snapshot in the form of Android's dumps. Async-signal-safe. */
#pragma once

#include "snapshot.h"

void snapshot_print(const struct snapshot *snapshot, struct buffer *text);
