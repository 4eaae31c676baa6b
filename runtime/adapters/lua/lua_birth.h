/* Finds each new Lua state by its shape on the heap, which needs no symbol. So it works where Lua
 * is linked into the program, and nothing of it can be interposed. */
#pragma once

#include "runtime/adapters/adapter.h"

/* Is shown each new heap block of the calling thread. Wraps a state that is being built. */
void lua_birth_notice_block(const struct call *call, void *block, size_t bytes);
