/* Everything in the process that can describe generated code: each module's GDB JIT descriptor, and
 * each libgcc's registered frames. */
#pragma once

#include "jit_list.h"
#include "jit_stamp.h"
#include "jit_watch.h"

extern struct jit_watches jit_watches;

/* Call it once, before any other library is loaded. `load_count` is as in isolated_library.h. */
void jit_sources_start(const void *load_count);

/* The entry that describes `address` now, or null. It is valid until the next call. */
struct jit_entry *jit_sources_find_entry(uintptr_t address);

/* Sets `origin` to that of the entry that holds the address, or to 0. Sets `stamp` only if the
 * result is good for as long as the entry's list keeps that stamp. */
enum lookup jit_sources_find_fde(uintptr_t address, struct fde *fde, uint32_t *origin,
                                 struct jit_stamp *stamp);

/* Whether no source describes anything. Brings the watches up to date. */
bool jit_sources_are_idle(void);
