/* Finds the managed runtimes in another process or a core, once the unwinder has started on it. */
#pragma once

#include "runtime/adapters/adapter.h"

#include <glib.h>

/* Returns the adapters that can read theirs, followed by null. Adds a line to `remark` for each
 * runtime whose frames will be missing. */
const struct adapter *const *outside_runtimes_attach(GString *remark);
