/* Tier 3: libunwind interprets a frame's CFI, through an address space whose accessors are ours. */
#pragma once

#include "frame_table.h"
#include "private_library.h"

bool interpreter_start(void);

/* Takes a general step with the entry that covers step->address. */
void interpreter_step(const struct fde *fde, struct step *step);

/* Finds the simplest kind of rule that gives the same result at `address` as a general step. */
struct rule interpreter_learn(const struct fde *fde, uintptr_t address);

/* The same, but it also accepts a dex pc that a word of the frame points at. Sets the shortcut's
 * `rule` and `dex_pointer`. */
void interpreter_learn_shortcut(const struct fde *fde, uintptr_t address,
                                struct shortcut *shortcut);
