/* A dump as JSON, with frames as in results files. */
#pragma once

#include "agent/shared/snapshot.h"

/* Returns one line, for g_free. */
char *dump_json(const struct snapshot *snapshot);
