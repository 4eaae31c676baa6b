/* Where a thread works out a site that it meets for the first time. A hook may have only 2 KiB of
 * stack left, so the arrays are here. Only as much of each is touched as the stack is deep. */
#pragma once

#include "agent.h"
#include "frame_merge.h"
#include "runtime/adapters/adapters.h"

enum {
    STORED_MAX_DEPTH = SITE_MAX_DEPTH + 2 * MANAGED_MAX_DEPTH /* each may have a callee */
};

/* The stack that the thread stored last, outermost first. The next one shares its outer frames. */
struct stored_path {
    size_t depth;
    struct stored_step {
        uint64_t key;   /* of the table_frame */
        table_ref word; /* where the stack in the table names that frame */
        table_ref frame;
    } steps[STORED_MAX_DEPTH];
};

struct workspace {
    size_t native_count, managed_count, run_count;
    struct managed_run {
        const struct adapter *owner;
        size_t count;
    } managed_runs[ADAPTER_COUNT + 1]; /* who listed the managed frames: dex pcs, then adapters */
    enum shake_end end;
    bool has_native;        /* of the present allocation; whoever starts on another clears it */
    bool last_site_was_new; /* they come in runs */
    struct managed_name name;
    struct dumped_frame compiled;
    struct stored_path path;
    struct shake_frame native[SITE_MAX_DEPTH];
    uint64_t native_keys[SITE_MAX_DEPTH]; /* stack_hash_frame_key of each */
    struct managed_frame managed[MANAGED_MAX_DEPTH];
    /* The managed frames once more, outermost first, so that the next stack finds most in place. */
    struct named_frame {
        uint64_t key;
        uint64_t id_part; /* what the frame adds to a site's id */
        table_ref record;
    } named[MANAGED_MAX_DEPTH];
    struct merged_frame merged[MANAGED_MAX_DEPTH];
    uint64_t folded[SITE_MAX_DEPTH];
};

/* Copies native frames into the workspace, which they may lie in, without the agent's own. */
void workspace_take_native(struct workspace *workspace, struct native_stack stack);

/* Captures the native frames that belong to a site. Returns false for an allocation that is none,
 * because it is beneath adapter_unobserved. */
bool workspace_capture_native(struct workspace *workspace, const struct call *call);

/* The same, unless that has been done for this allocation. */
static inline bool workspace_need_native(struct workspace *workspace, const struct call *call)
{
    return workspace->has_native =
               workspace->has_native || workspace_capture_native(workspace, call);
}

static inline void workspace_forget_managed(struct workspace *workspace)
{
    workspace->managed_count = workspace->run_count = 0;
}

/* Lists the managed frames of every attached runtime and of the dex pcs, and returns their hash, or
 * 0 if there are none. `allocator` is the adapter whose allocation this is, or null. `max` is
 * MANAGED_MAX_DEPTH at most. */
uint64_t workspace_walk_managed(struct workspace *workspace, const struct call *call,
                                const struct adapter *allocator, bool has_dex_pc, size_t max);

/* Finds or makes the record of each managed frame. Returns false if the table is full. */
bool workspace_name_managed(struct workspace *workspace);

/* Lets each runtime say where its frames stand among the native ones. */
void workspace_locate_managed(struct workspace *workspace);
