/* Stores a stack in the site table. */
#include "stack_store.h"

#include "frame_records.h"
#include "runtime/adapters/function_span.h"

/* Builds the workspace's path anew from the outside in, noting how much of the old one stays. */
struct path_builder {
    struct workspace *workspace;
    size_t depth, shared;
};

/* Returns the new step, or null if the old path has this frame here. */
static struct stored_step *add_step(struct path_builder *builder, uint64_t key)
{
    struct stored_path *path = &builder->workspace->path;
    size_t depth = builder->depth++;
    if (builder->shared == depth && depth < path->depth && path->steps[depth].key == key) {
        builder->shared++;
        return NULL;
    }
    path->steps[depth].key = key;
    return &path->steps[depth];
}

static void add_native(struct path_builder *builder, size_t index)
{
    struct workspace *workspace = builder->workspace;
    const struct shake_frame *frame = &workspace->native[index];
    uint64_t key = frame_record_key(frame, workspace->native_keys[index], &workspace->name);
    struct stored_step *step = add_step(builder, key);
    if (step)
        step->frame = frame_record_native(frame, key, &workspace->name);
}

/* On a stack that is cut short, the function's frame may be among those that are missing. */
static bool has_left_no_frame(const struct workspace *workspace, uintptr_t function)
{
    if (!function || !agent_is_stressing() || workspace->end != SHAKE_END_COMPLETE)
        return false;
    struct function_span span = function_span_at(function);
    for (size_t i = 0; i < workspace->native_count; i++)
        if (function_span_holds(span, frame_address(&workspace->native[i])))
            return false;
    return span.size > 0;
}

static void add_record(struct path_builder *builder, table_ref record)
{
    struct stored_step *step = add_step(builder, record);
    if (step)
        step->frame = record;
}

static void add_managed(struct path_builder *builder, table_ref record, uintptr_t callee)
{
    struct workspace *workspace = builder->workspace;
    add_record(builder, record);
    if (has_left_no_frame(workspace, callee))
        add_record(builder, frame_record_at(callee, TABLE_FRAME_TAIL_CALL, &workspace->name));
}

/* Adds the managed frames that stand for a native one. Returns false if it is to be shown itself,
 * as it is too once inlined functions have taken up the spare room. */
static bool add_compiled(struct path_builder *builder, size_t index)
{
    struct workspace *workspace = builder->workspace;
    const struct shake_frame *frame = &workspace->native[index];
    struct dumped_frame *named = &workspace->compiled;
    int count = adapters_name_compiled(frame, 0, named);
    size_t still_to_come = index + 2 * workspace->managed_count;
    if (count == NOT_COMPILED ||
        builder->depth + (size_t)count + 1 + still_to_come > STORED_MAX_DEPTH)
        return false;
    for (int level = count - 1; level >= 0; level--) {
        if (count > 1)
            adapters_name_compiled(frame, level, named);
        add_managed(builder, frame_record_managed(&named->name), named->callee);
    }
    return true;
}

table_ref stack_store(struct workspace *workspace)
{
    struct frame_merge merge = {{workspace->native, workspace->native_count},
                                .managed = workspace->merged};
    for (size_t i = 0; i < workspace->managed_count; i++)
        frame_merge_add(&merge, workspace->managed[i].sp);

    struct path_builder builder = {.workspace = workspace};
    size_t native = workspace->native_count, managed = workspace->managed_count;
    while (native || managed) {
        if (managed && merge.managed[managed - 1].inner_natives >= native) {
            size_t index = merge.managed[--managed].index;
            add_managed(&builder, workspace->named[workspace->managed_count - 1 - index].record,
                        workspace->managed[index].callee);
        } else if (!add_compiled(&builder, --native)) {
            add_native(&builder, native);
        }
    }

    struct stored_path *path = &workspace->path;
    table_ref outer = builder.shared ? path->steps[builder.shared - 1].word : 0;
    path->depth = builder.shared;
    table_ref *word =
        site_table_allocate(agent.table, (builder.depth - builder.shared + 1) * sizeof *word);
    if (!word)
        return 0;
    table_ref stack = site_table_ref(agent.table, word);
    for (size_t i = builder.depth; i-- > builder.shared; word++) {
        if (!path->steps[i].frame)
            return 0;
        path->steps[i].word = site_table_ref(agent.table, word);
        *word = path->steps[i].frame;
    }
    *word = outer + STACK_LINK;
    path->depth = builder.depth;
    return stack;
}
