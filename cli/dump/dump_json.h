/* A dump as JSON, with frames as in results files. */
#pragma once

#include "agent/shared/snapshot.h"
#include "cli/results/results.h"

/* Returns one line, for g_free. */
char *dump_json(const struct snapshot *snapshot);

/* Its texts lie in the snapshot. */
struct result_frame dump_json_frame(const struct snapshot *snapshot, snapshot_ref ref);
