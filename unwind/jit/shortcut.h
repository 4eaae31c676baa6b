/* Rules for the frames that the rule cache cannot hold: those in registered code, which can be
 * withdrawn, and those with a dex pc. A VM's stacks are full of both, and a general step for each
 * costs a lock and up to a dozen system calls. */
#pragma once

#include "jit_stamp.h"
#include "unwind/cfi/rule.h"

#include <stdbool.h>

struct shortcut {
    struct rule rule;       /* RULE_GENERAL if no simple one fits; RULE_UNAVAILABLE until learned */
    struct jit_stamp stamp; /* zero for a frame in a module */
    uint32_t origin;        /* as in struct shake_frame */
    int32_t dex_pointer;    /* the word at sp plus this points at the dex pc */
};

/* Copies the shortcut for an address in the module with this index, or 0 for generated code.
 * `checked` starts out zeroed, and spares the rest of one walk from reading a descriptor again.
 * Takes no lock. */
bool shortcut_find(uintptr_t address, uint32_t module, struct jit_stamp *checked,
                   struct shortcut *found);

/* Call only inside isolated_call, which keeps writers apart. */
void shortcut_add(uintptr_t address, const struct shortcut *shortcut);
