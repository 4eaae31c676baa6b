/* Makes a dump of a core file. */
#pragma once

#include "agent/shared/snapshot.h"

enum core_outcome {
    CORE_READ,
    CORE_READ_IN_PART, /* it is truncated */
    CORE_REFUSED,
};

/* Fills an empty snapshot, with files, lines and inlined calls. It says what goes wrong. `program`
 * may be null, and `flags` are enum dump_flags. */
enum core_outcome core_dump_take(const char *path, const char *program, unsigned flags,
                                 struct snapshot *snapshot);
