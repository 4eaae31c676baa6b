/* Words a frame as Lua's tracebacks do, in any version. Async-signal-safe. */
#pragma once

#include "runtime/adapters/adapter.h"
#include "runtime/adapters/runtime_memory.h"

/* These two complete a name whose `function` is what Lua has said, or else empty. */
void lua_word_c_function(struct managed_name *name);
void lua_word_function(struct runtime_text chunk, uint32_t line_defined, struct managed_name *name);

/* Under `gc` every stack is in scope, so the agent does not look for extensions. This tells it of
 * the one that holds `function`, which may be 0. */
void lua_notice_extension(uintptr_t function);
