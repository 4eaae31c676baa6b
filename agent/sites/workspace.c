/* Gathers an allocation's native and managed frames. */
#include "workspace.h"

#include "frame_records.h"
#include "key_cache.h"
#include "runtime/adapters/adapters.h"
#include "runtime/adapters/dex/dex_adapter.h"
#include "unwind/walk/capture.h"
#include "unwind/walk/stack_hash.h"

#include <string.h>

void workspace_take_native(struct workspace *workspace, struct native_stack stack)
{
    size_t count = 0;
    for (size_t i = 0; i < stack.depth && count < SITE_MAX_DEPTH; i++) {
        if (agent_holds(stack.frames[i].pc))
            continue;
        workspace->native_keys[count] = stack_hash_frame_key(&stack.frames[i]);
        workspace->native[count++] = stack.frames[i];
    }
    workspace->native_count = count;
}

bool workspace_capture_native(struct workspace *workspace, const struct call *call)
{
    struct walk_result walk = capture_frames(call, workspace->native, SITE_MAX_DEPTH);
    struct native_stack stack = {workspace->native, walk.depth};
    workspace->end = walk.end;
    for (const struct adapter *const *adapter = adapters_attached(); *adapter; adapter++) {
        size_t depth = (*adapter)->cut ? (*adapter)->cut(stack) : stack.depth;
        if (depth < stack.depth) {
            stack.depth = depth;
            workspace->end = SHAKE_END_COMPLETE;
        }
    }
    for (size_t i = 0; i < walk.depth; i++)
        if (agent_holds(stack.frames[i].pc) && adapters_is_unobserved(stack.frames[i].pc))
            return false;
    workspace_take_native(workspace, stack);
    return true;
}

static void add_managed(struct workspace *workspace, const struct adapter *owner, size_t count)
{
    workspace->managed_runs[workspace->run_count++] = (struct managed_run){owner, count};
    workspace->managed_count += count;
}

/* Odd and even frames are mixed apart, so that neither waits for the other. */
static uint64_t hash_keys(const struct managed_frame *frames, size_t count)
{
    uint64_t even = 0, odd = count % 2 ? adapter_mix(1, frames[count - 1].key) : 0;
    for (size_t i = 0; i + 1 < count; i += 2) {
        even = adapter_mix(even + 1, frames[i].key);
        odd = adapter_mix(odd + 1, frames[i + 1].key);
    }
    return adapter_mix(adapter_mix(0, even), odd);
}

uint64_t workspace_walk_managed(struct workspace *workspace, const struct call *call,
                                const struct adapter *allocator, bool has_dex_pc, size_t max)
{
    max = agent.depth < max ? agent.depth : max;
    workspace_forget_managed(workspace);
    if (has_dex_pc) {
        workspace->has_native = false;
        struct walk_result walk = capture_frames(call, workspace->native, SITE_MAX_DEPTH);
        struct native_stack stack = {workspace->native, walk.depth};
        size_t count = dex_adapter_walk(stack, workspace->managed, max);
        add_managed(workspace, &dex_adapter, count);
    }
    const struct adapter *adapter;
    for (size_t i = 0; (adapter = adapters_attached()[i]) && workspace->managed_count < max; i++) {
        if (!adapter->walk)
            continue;
        size_t first = workspace->managed_count;
        size_t count =
            adapter->walk(call, adapter == allocator, &workspace->managed[first], max - first);
        add_managed(workspace, adapter, count);
    }
    return hash_keys(workspace->managed, workspace->managed_count);
}

static table_ref find_or_name(struct workspace *workspace, const struct adapter *owner,
                              const struct managed_frame *frame)
{
    static struct key_cache records;
    uint64_t key = adapter_mix(adapter_mix(0, (uintptr_t)owner), frame->key);
    table_ref record;
    if (key_cache_find(&records, key, &record))
        return record;
    memset(&workspace->name, 0, sizeof workspace->name);
    owner->name_frame(frame, &workspace->name);
    if ((record = frame_record_managed(&workspace->name)))
        key_cache_add(&records, key, record);
    return record;
}

bool workspace_name_managed(struct workspace *workspace)
{
    const struct managed_frame *frame = workspace->managed;
    struct named_frame *named = workspace->named + workspace->managed_count;
    for (size_t i = 0; i < workspace->run_count; i++) {
        const struct managed_run run = workspace->managed_runs[i];
        for (const struct managed_frame *end = frame + run.count; frame < end; frame++) {
            uint64_t key = frame->key + (uintptr_t)run.owner;
            if ((--named)->key == key)
                continue;
            table_ref ref = find_or_name(workspace, run.owner, frame);
            if (!ref)
                return false;
            const struct table_frame *record = site_table_at(agent.table, ref);
            *named = (struct named_frame){key, record->id_part, ref};
        }
    }
    return true;
}

void workspace_locate_managed(struct workspace *workspace)
{
    struct native_stack stack = {workspace->native, workspace->native_count};
    struct managed_frame *first = workspace->managed;
    for (size_t i = 0; i < workspace->run_count; i++) {
        const struct managed_run run = workspace->managed_runs[i];
        if (run.count && run.owner->locate_frames)
            run.owner->locate_frames(stack, first, run.count);
        first += run.count;
    }
}
