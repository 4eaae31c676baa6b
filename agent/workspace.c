/* Gathers an allocation's native and managed frames. */
#include "workspace.h"

#include "adapters.h"
#include "capture.h"
#include "dex_adapter.h"
#include "frame_records.h"
#include "key_cache.h"
#include "stack_hash.h"

#include <string.h>

bool workspace_take_native(struct workspace *workspace, struct native_stack stack)
{
    const struct agent own = agent; /* or each store below would have it read again */
    size_t count = 0, depth = stack.depth < SITE_MAX_DEPTH ? stack.depth : SITE_MAX_DEPTH;
    bool is_observed = true;
    for (const struct shake_frame *frame = stack.frames; frame < stack.frames + depth; frame++) {
        if (frame->pc - own.start < own.end - own.start) {
            is_observed &= !adapters_is_unobserved(frame->pc);
            continue;
        }
        workspace->native_keys[count] = stack_hash_frame_key(frame);
        workspace->native[count++] = *frame;
    }
    workspace->native_count = count;
    return is_observed;
}

bool workspace_capture_native(struct workspace *workspace, const struct call_site *site)
{
    struct walk_result walk = capture_frames(site, workspace->native, SITE_MAX_DEPTH);
    struct native_stack stack = {workspace->native, walk.depth};
    workspace->end = walk.end;
    for (const struct adapter *const *adapter = adapters_attached(); *adapter; adapter++) {
        size_t depth = (*adapter)->cut ? (*adapter)->cut(stack) : stack.depth;
        if (depth < stack.depth) {
            stack.depth = depth;
            workspace->end = SHAKE_END_COMPLETE;
        }
    }
    for (size_t i = stack.depth; i < walk.depth; i++)
        if (adapters_is_unobserved(stack.frames[i].pc))
            return false;
    return workspace_take_native(workspace, stack);
}

/* Notes that `owner` has listed `count` more frames. */
static uint64_t add_managed(struct workspace *workspace, const struct adapter *owner, size_t count,
                            uint64_t hash)
{
    size_t first = workspace->managed_count;
    for (size_t i = first; i < first + count; i++) {
        workspace->managed_owners[i] = owner;
        hash = adapter_mix(hash + 1, workspace->managed[i].key);
    }
    workspace->managed_count += count;
    return hash;
}

uint64_t workspace_walk_managed(struct workspace *workspace, const struct call_site *site,
                                const struct adapter *allocator, bool has_dex_pc)
{
    size_t max = agent.depth < MANAGED_MAX_DEPTH ? agent.depth : MANAGED_MAX_DEPTH;
    uint64_t hash = 0;
    workspace->managed_count = 0;
    if (has_dex_pc) {
        struct walk_result walk = capture_frames(site, workspace->native, SITE_MAX_DEPTH);
        struct native_stack stack = {workspace->native, walk.depth};
        size_t count = dex_adapter_walk(stack, workspace->managed, max);
        hash = add_managed(workspace, &dex_adapter, count, hash);
    }
    const struct adapter *adapter;
    for (size_t i = 0; (adapter = adapters_attached()[i]) && workspace->managed_count < max; i++) {
        if (!adapter->walk)
            continue;
        size_t first = workspace->managed_count;
        size_t count =
            adapter->walk(site, adapter == allocator, &workspace->managed[first], max - first);
        hash = add_managed(workspace, adapter, count, hash);
    }
    return hash;
}

static table_ref find_or_name(struct workspace *workspace, size_t index)
{
    const struct adapter *owner = workspace->managed_owners[index];
    uint64_t key = adapter_mix(adapter_mix(0, (uintptr_t)owner), workspace->managed[index].key);
    table_ref record = key_cache_find(key);
    if (record)
        return record;
    memset(&workspace->name, 0, sizeof workspace->name);
    owner->name_frame(&workspace->managed[index], &workspace->name);
    if ((record = frame_record_managed(&workspace->name)))
        key_cache_add(key, record);
    return record;
}

bool workspace_name_managed(struct workspace *workspace)
{
    struct named_frame *named = workspace->named;
    for (size_t i = workspace->managed_count; i-- > 0; named++) {
        uint64_t key = workspace->managed[i].key + (uintptr_t)workspace->managed_owners[i];
        if (named->key == key)
            continue;
        table_ref record = find_or_name(workspace, i);
        if (!record)
            return false;
        const struct table_frame *frame = site_table_at(agent.table, record);
        *named = (struct named_frame){key, frame->offset, record};
    }
    return true;
}

void workspace_place_managed(struct workspace *workspace)
{
    struct native_stack stack = {workspace->native, workspace->native_count};
    for (size_t first = 0, end = 0; first < workspace->managed_count; first = end) {
        const struct adapter *owner = workspace->managed_owners[first];
        while (end < workspace->managed_count && workspace->managed_owners[end] == owner)
            end++;
        if (owner->place)
            owner->place(stack, &workspace->managed[first], end - first);
    }
}
