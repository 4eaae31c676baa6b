/* Turns readings into a snapshot's stacks: names the native frames, and sets the managed ones
 * among them. Async-signal-safe. */
#pragma once

#include "agent/shared/snapshot.h"
#include "reading.h"

/* Set the fields up to `with_jit_images`, and leave the rest zero. */
struct naming {
    struct snapshot *snapshot;
    const struct adapter *const *adapters; /* ends with null */
    uintptr_t hidden_start, hidden_end;    /* code whose frames are left out: the agent's */
    bool with_jit_images;                  /* for a reader that can find lines in them */
    struct buffer known;                   /* a cache of named frames */
    struct buffer frames;
    struct buffer image;
};

/* Sets the thread's stack, its managed name, and what deadlocks_find needs. */
void naming_fill(struct naming *naming, const struct reading *reading,
                 struct snapshot_thread *thread);

/* Says why the thread was not read in full. It keeps the frames that it has. */
void naming_set_obstacle(struct naming *naming, struct snapshot_thread *thread, const char *why);

void naming_free(struct naming *naming);
