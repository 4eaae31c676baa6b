/* Which stacks `gc` and `oom` stress. */
#pragma once

#include "agent.h"

/* The innermost frame in a module that matches --module or, without that, that an attached runtime
 * calls an extension. Null if there is none. */
const struct shake_frame *scope_extension_frame(struct native_stack stack);

/* Whether all of an allocator's stacks are stressed. Null stands for malloc. */
static inline bool scope_is_everything(const struct adapter *allocator)
{
    return agent.stresses_all || (!agent.module_globs && !(allocator && allocator->is_extension));
}

/* Whether the user means this extension: not one that is bundled with its runtime, unless --module
 * or --all asks for it. */
bool scope_is_users(const struct module *extension);

/* Whether the module is such an extension. */
bool scope_is_chosen(const struct module *module);
