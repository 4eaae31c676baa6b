/* Interpreted frames that a VM marks in its CFI. The stack itself shows that such a VM is there, so
 * this adapter has no marker and is not in the table: the agent asks it about any stack that has a
 * dex pc. It never collects. */
#pragma once

#include "runtime/adapters/adapter.h"

/* Only `name_frame` and `dump_thread` are set. */
extern const struct adapter dex_adapter;

/* Reads the mapping that restores names, for the constructor. Without a sound one, frames keep the
 * names that their DEX file gives. `path` may be null. */
void dex_adapter_load_mapping(const char *path);

/* As an adapter's `walk`, for a stack that has been captured. */
size_t dex_adapter_walk(struct native_stack stack, struct managed_frame *frames, size_t max);
