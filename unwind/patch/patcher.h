/* Stores words in loaded modules, also where those are read-only. A page stays writable while the
 * stores keep to it, since the agent's start-up makes a hundred. It calls nothing in libc. */
#pragma once

#include "unwind/elf/dynamic_table.h"

/* Starts as all zeros. */
struct patcher {
    uintptr_t page; /* the one that is writable for now, or 0 */
    int protection; /* its own */
};

/* `word` lies in one page of `module`: in its code, or anywhere once it has been relocated. */
void patcher_store(struct patcher *patcher, const struct dynamic_table *module, uintptr_t *word,
                   uintptr_t value);

/* Call it after the last store. */
void patcher_finish(struct patcher *patcher);
