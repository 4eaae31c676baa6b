/* Sets managed frames among the native ones, for sites, crashes and dumps. Async-signal-safe. */
#pragma once

#include "runtime/adapters/adapter.h"

/* Where one managed frame stands among the native frames. */
struct merged_frame {
    uint16_t index;         /* among the managed frames */
    uint16_t inner_natives; /* how many native frames lie inside it */
};

/* Set the first two fields, and leave the rest zero. */
struct frame_merge {
    struct native_stack native;
    struct merged_frame *managed; /* becomes the order to show them in, innermost first */
    size_t count;
    size_t last_host;
};

/* Adds the next managed frame. `sp` is as in struct managed_frame. */
void frame_merge_add(struct frame_merge *merge, uintptr_t sp);
