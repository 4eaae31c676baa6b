/* One thread's native and managed frames, as they are captured. The agent and the command share it,
 * as they do all of this folder. Async-signal-safe. */
#pragma once

#include "runtime/adapters/adapter.h"
#include "unwind/space/thread_view.h"
#include "unwind/walk/capture.h"

enum {
    /* The innermost frames that a dump shows. Python's default recursion limit is 1,000. */
    READING_MAX_NATIVE = 4096,
    READING_MAX_MANAGED = 1024,
    READING_STACK_BYTES = 64 << 10,
};

/* A reading is large, but most of its pages are never touched. */
struct reading {
    _Alignas(16) char stack[READING_STACK_BYTES]; /* for a signal handler, whose own may be small */
    struct thread_view thread;
    struct thread_traits traits;
    struct walk_result walk;
    size_t managed_count;
    struct shake_frame native[READING_MAX_NATIVE];
    struct dumped_frame managed[READING_MAX_MANAGED];
};

/* Null if memory has run out. A reading can be used again and again, and is never freed. */
struct reading *reading_new(void);

/* Walks from the registers of `reading->thread`, which the caller has set. Returns false if more
 * registers may take the walk further. */
bool reading_take_native(struct reading *reading);

/* Adds the frames that one adapter sees on that stack. */
void reading_add_managed(struct reading *reading, const struct adapter *adapter);

/* Adds the thread's name and locks. `adapters` ends with null. */
void reading_add_traits(struct reading *reading, const struct adapter *const *adapters);
