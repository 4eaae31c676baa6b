/* A dump as JSON, with frames as in results files. */
#pragma once

#include "snapshot.h"

/* Returns one line, for free. */
char *dump_json(const struct snapshot *snapshot);
