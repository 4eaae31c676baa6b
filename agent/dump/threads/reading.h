/* One thread's native and managed frames, as they are captured. Async-signal-safe. */
#pragma once

#include "agent/dump/signals/interrupted_call.h"
#include "runtime/adapters/adapter.h"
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
    bool is_blocked;                              /* in `call` */
    struct blocked_call call;
    struct walk_result walk;
    size_t managed_count;
    struct shake_frame native[READING_MAX_NATIVE];
    struct dumped_frame managed[READING_MAX_MANAGED];
};

/* Null if memory has run out. A reading can be used again and again, and is never freed. */
struct reading *reading_new(void);

/* Reads a thread that waits in `call`, from another thread. Returns false if the thread has to read
 * itself for the whole answer. */
bool reading_take_blocked(struct reading *reading, pid_t tid, const struct blocked_call *call);

/* Reads the calling thread, from a signal handler. `seen` is as for interrupted_call_find. */
void reading_take_own(struct reading *reading, const ucontext_t *context,
                      const struct blocked_call *seen);

/* Tell the adapters that a dump begins and ends. */
void reading_begin_dump(void);
void reading_end_dump(void);
