/* Makes CPython's cycle collector run, at a point where it could have run by itself. That point
 * depends on the version. Every function needs the GIL. */
#pragma once

#include "runtime/adapters/adapter.h"

struct python_trigger {
    /* Runs inside `before_object`. */
    bool (*can_collect)(void);
    /* Runs before an object's allocation. The result has collections if they are to follow it. */
    struct injection (*before_object)(const struct call *call, size_t bytes);
    /* Runs before a block is freed. Returns whether a forced collection is under way. */
    bool (*before_free)(void);
};

extern const struct python_trigger python_trigger_by_count;        /* 3.10 and 3.11 */
extern const struct python_trigger python_trigger_by_pending_call; /* 3.12 and later */
