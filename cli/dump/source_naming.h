/* Adds to a snapshot what only DWARF knows: files, lines and inlined calls. It also demangles. */
#pragma once

#include "agent/shared/snapshot.h"

#include <sys/types.h>

struct source_frame;

/* Fills the empty `named` from `received`, which came from process `pid`, or with 0 from a core.
 * With `hides_runtime`, the native frames of managed runtimes get FRAME_HIDDEN instead. */
void source_naming_copy(struct snapshot *named, const struct snapshot *received, pid_t pid,
                        bool hides_runtime);

/* Indexes a file that a later copy is likely to need. */
void source_naming_prepare(const char *path);

/* Gives `frame` what a symbolizer has found. */
void source_naming_apply(struct snapshot *snapshot, struct snapshot_frame *frame,
                         const struct source_frame *source);
