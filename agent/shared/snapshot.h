/* What one dump saw. The agent builds it, then prints it or sends it to `stackshake dump`. For a
 * process that cannot be asked, a child of that command does.
 *
 * Texts, modules, frames and stacks are interned in one pool and known by their offset in it, so
 * two threads have the same stack exactly when they have the same `stack`. Reading is checked: a
 * snapshot from another process may hold anything. Async-signal-safe. */
#pragma once

#include "buffer.h"
#include "unwind/base/blocked_call.h"
#include "unwind/modules/module.h"

/* Changes with the layout of the structures below. */
enum {
    SNAPSHOT_FORMAT = 2
};

/* An offset into the pool. 0 is an empty text, and no module, frame or stack. */
typedef uint32_t snapshot_ref;

/* The structures have no padding, since they are compared as bytes. */
struct snapshot_module {
    struct file_identity file;
    snapshot_ref path;
    snapshot_ref image; /* the ELF file that a JIT registered; then `path` is empty */
};

enum snapshot_frame_flags {
    FRAME_EXACT_PC = 1 << 0,
    FRAME_GUESSED = 1 << 1,
    FRAME_GENERATED = 1 << 2,
    FRAME_MANAGED = 1 << 3,
    FRAME_INLINED = 1 << 4, /* into the next frame */
    FRAME_HIDDEN = 1 << 5,  /* not shown, but it keeps its number */
};

struct snapshot_frame {
    uint64_t address; /* as in the module's file; the pc itself for generated code */
    uint64_t symbol_offset;
    snapshot_ref module;
    snapshot_ref symbol;   /* as the text shows it */
    snapshot_ref function; /* as the source names it, where that is known */
    snapshot_ref file;
    uint32_t line;
    uint32_t flags; /* enum snapshot_frame_flags */
};

struct snapshot_stack {
    /* The lock that the thread waits for, as in struct lock_wait. */
    uint64_t lock;
    uint64_t owner_pointer;
    int32_t owner;
    snapshot_ref lock_kind;

    snapshot_ref global_lock; /* that it holds */
    snapshot_ref frames;      /* an array of references, innermost first */
    snapshot_ref end;         /* why the walk stopped, if there was one: shake_end_name */
    snapshot_ref obstacle;    /* why the thread could not be read in full */
};

struct snapshot_thread {
    int32_t tid;
    snapshot_ref name, managed_name;
    snapshot_ref stack;
    uint32_t state;     /* the kernel's letter */
    uint32_t waits_for; /* 1 + the index of the thread that owns its lock, or 0 */
    uint32_t deadlock;  /* counts the cycles from 1; 0 if the thread is in none */

    /* For finding owners, and for looking at the thread a second time. */
    int32_t handle; /* in its space */
    uint64_t thread_pointer;
    struct blocked_call call;
};

struct snapshot_header {
    uint32_t format;
    int32_t pid;
    uint64_t time; /* seconds since 1970 */
    snapshot_ref command_line;
    snapshot_ref remark; /* lines about the whole dump: a fatal signal, or what may be missing */
    uint32_t threads_bytes, pool_bytes; /* these two follow the header when it is sent */
};

/* All zeros is an empty snapshot. */
struct snapshot {
    struct snapshot_header header;
    struct buffer threads;
    struct buffer pool;
    struct buffer index; /* a hash table of references */
    size_t interned;
};

/* `bytes` must not lie in the pool. If memory runs out the result is 0, and `pool.failed` is set.
 * Pointers into the pool go stale. */
snapshot_ref snapshot_intern(struct snapshot *snapshot, const void *bytes, size_t size);
snapshot_ref snapshot_intern_text(struct snapshot *snapshot, const char *text); /* or null */

/* A bad reference reads as 0 does: no bytes, an empty text, a structure of zeros. */
const void *snapshot_bytes(const struct snapshot *snapshot, snapshot_ref ref, size_t *size);
const char *snapshot_text(const struct snapshot *snapshot, snapshot_ref ref);
struct snapshot_module snapshot_module(const struct snapshot *snapshot, snapshot_ref ref);
struct snapshot_frame snapshot_frame(const struct snapshot *snapshot, snapshot_ref ref);
struct snapshot_stack snapshot_stack(const struct snapshot *snapshot, snapshot_ref ref);
const snapshot_ref *snapshot_frames(const struct snapshot *snapshot, snapshot_ref ref,
                                    size_t *depth);

static inline size_t snapshot_thread_count(const struct snapshot *snapshot)
{
    return snapshot->threads.size / sizeof(struct snapshot_thread);
}

static inline struct snapshot_thread *snapshot_threads(const struct snapshot *snapshot)
{
    return (struct snapshot_thread *)snapshot->threads.bytes;
}

/* The owner of the lock that `thread` waits for, or null. */
const struct snapshot_thread *snapshot_awaited(const struct snapshot *snapshot,
                                               const struct snapshot_thread *thread);

void snapshot_encode(const struct snapshot *snapshot, struct buffer *message);

/* Fills an empty snapshot. Returns false unless `message` is a whole one of this format. */
bool snapshot_decode(struct snapshot *snapshot, const void *message, size_t size);

void snapshot_free(struct snapshot *snapshot);
