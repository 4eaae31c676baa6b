/* Checks that an extension which promises write barriers for a type really uses them. */
#pragma once

#include "ruby_api.h"

/* Hooks the extension's calls of the barrier, if its rules are checked. */
void ruby_barriers_watch(const struct module *extension);

/* Returns what to define a method with in place of `function`, which may be a thunk. */
void *ruby_barriers_wrap(void *function, int arity);
