/* Adds to a snapshot what only DWARF knows: files, lines and inlined calls. It also demangles. */
#pragma once

#include "agent/shared/snapshot.h"

#include <sys/types.h>

/* Fills the empty `named` from `received`, which came from process `pid`. */
void source_naming_copy(struct snapshot *named, const struct snapshot *received, pid_t pid);
