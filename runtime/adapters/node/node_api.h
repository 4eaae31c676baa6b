/* Node-API, as add-ons use it. */
#pragma once

#include "node_runtime.h"

/* Whether the module, which may be null, calls Node-API or V8. */
bool node_is_add_on(const struct module *module);
