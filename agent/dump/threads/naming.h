/* Turns readings into a snapshot's stacks: names the native frames, and sets the managed ones
 * among them. Async-signal-safe. */
#pragma once

#include "agent/shared/snapshot.h"
#include "reading.h"

/* Set the first two fields, and leave the rest zero. */
struct naming {
    struct snapshot *snapshot;
    bool with_jit_images; /* for a reader that can find lines in them */
    struct buffer known;  /* a cache of named frames */
    struct buffer frames;
    struct buffer image;
};

/* Fills `frames` and `end`, and leaves the other fields zero. */
struct snapshot_stack naming_stack(struct naming *naming, const struct reading *reading);

void naming_free(struct naming *naming);
