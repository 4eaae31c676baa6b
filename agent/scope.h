/* Which stacks `gc` and `oom` stress. */
#pragma once

#include "agent.h"

/* Whether stacks through `module` are stressed by choice: it matches --module or, without that, an
 * attached runtime calls it an extension. */
bool scope_is_extension(const struct module *module);

/* The innermost frame in such a module, or null. */
const struct shake_frame *scope_extension_frame(struct native_stack stack);

/* Whether all of an allocator's stacks are stressed. Null stands for malloc. */
static inline bool scope_is_everything(const struct adapter *allocator)
{
    return agent.stresses_all || (!agent.module_globs && !(allocator && allocator->is_extension));
}
