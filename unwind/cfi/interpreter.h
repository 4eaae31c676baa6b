/* Tier 3: libunwind interprets a frame's CFI, through an address space whose accessors are ours. */
#pragma once

#include "frame_table.h"
#include "rule.h"
#include "step.h"

bool interpreter_start(void);

/* Takes a general step with the entry that covers step->address. */
void interpreter_step(const struct fde *fde, struct step *step);

/* Finds the simplest kind of rule that gives the same result at `address` as a general step. */
struct rule interpreter_learn(const struct fde *fde, uintptr_t address);

/* The same for a shortcut, which may also be a frame with a dex pc. Sets `*dex_pointer` to the
 * offset from sp of the word that points at that dex pc, or to NO_DEX_POINTER. */
struct rule interpreter_learn_shortcut(const struct fde *fde, uintptr_t address,
                                       int32_t *dex_pointer);
