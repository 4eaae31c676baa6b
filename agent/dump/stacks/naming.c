/* Turns readings into a snapshot's stacks. */
#include "naming.h"

#include "agent/sites/frame_merge.h"
#include "unwind/walk/frame_symbol.h"

#include <string.h>

enum {
    /* Threads share most of their frames, and a symbol costs a search. */
    KNOWN_FRAMES = 2048,
    SYMBOL_BYTES = 1024,
    JIT_IMAGE_MAX_BYTES = 16 << 20,
};

struct known_frame {
    uintptr_t pc;
    uint32_t origin, flags;
    snapshot_ref ref;
};

static snapshot_ref intern_module(struct snapshot *snapshot, const struct module *module)
{
    struct snapshot_module record;
    memset(&record, 0, sizeof record); /* a file_identity has padding */
    memcpy(record.file.build_id, module->file.build_id, module->file.build_id_size);
    record.file.build_id_size = module->file.build_id_size;
    record.file.inode = module->file.inode;
    record.path = snapshot_intern_text(snapshot, module->path);
    return snapshot_intern(snapshot, &record, sizeof record);
}

static snapshot_ref intern_jit_image(struct naming *naming, const struct shake_frame *frame)
{
    size_t size = naming->with_jit_images ? frame_jit_image(frame, NULL, 0) : 0;
    buffer_cut(&naming->image, 0);
    if (!size || size > JIT_IMAGE_MAX_BYTES || !buffer_extend(&naming->image, size) ||
        frame_jit_image(frame, naming->image.bytes, size) != size)
        return 0;
    struct snapshot_module record;
    memset(&record, 0, sizeof record);
    record.image = snapshot_intern(naming->snapshot, naming->image.bytes, size);
    return snapshot_intern(naming->snapshot, &record, sizeof record);
}

static snapshot_ref name_native(struct naming *naming, const struct shake_frame *frame)
{
    const struct module *module = module_of_frame(frame);
    struct snapshot_frame record = {
        .address = frame->pc - (module ? module->bias : 0),
        .module =
            module ? intern_module(naming->snapshot, module) : intern_jit_image(naming, frame),
        .flags = (frame->flags & SHAKE_FRAME_EXACT_PC ? FRAME_EXACT_PC : 0U) |
                 (frame->flags & SHAKE_FRAME_GUESSED ? FRAME_GUESSED : 0U) |
                 (module ? 0U : FRAME_GENERATED),
    };
    char symbol[SYMBOL_BYTES];
    uintptr_t offset;
    if (frame_symbol(frame, symbol, sizeof symbol, &offset)) {
        record.symbol = snapshot_intern_text(naming->snapshot, symbol);
        record.symbol_offset = offset;
    }
    return snapshot_intern(naming->snapshot, &record, sizeof record);
}

static void add_native(struct naming *naming, const struct shake_frame *frame)
{
    if (!naming->known.bytes &&
        !buffer_extend(&naming->known, KNOWN_FRAMES * sizeof(struct known_frame)))
        return;
    struct known_frame *known =
        (struct known_frame *)naming->known.bytes + adapter_mix(0, frame->pc) % KNOWN_FRAMES;
    if (!known->ref || known->pc != frame->pc || known->origin != frame->origin ||
        known->flags != frame->flags)
        *known = (struct known_frame){frame->pc, frame->origin, frame->flags,
                                      name_native(naming, frame)};
    buffer_add(&naming->frames, &known->ref, sizeof known->ref);
}

static void add_managed(struct naming *naming, const struct managed_name *name)
{
    struct snapshot *snapshot = naming->snapshot;
    struct snapshot_frame record = {
        .function = snapshot_intern(snapshot, name->function,
                                    strnlen(name->function, sizeof name->function)),
        .file = snapshot_intern(snapshot, name->file, strnlen(name->file, sizeof name->file)),
        .line = name->line,
        .flags = FRAME_MANAGED,
    };
    snapshot_ref ref = snapshot_intern(snapshot, &record, sizeof record);
    buffer_add(&naming->frames, &ref, sizeof ref);
}

/* Adds the managed frames that stand for a native one. Returns false if it is to be shown itself.
 */
static bool add_compiled(struct naming *naming, const struct shake_frame *frame)
{
    struct dumped_frame named;
    for (const struct adapter *const *next = naming->adapters; *next; next++) {
        const struct adapter *adapter = *next;
        int count = adapter->name_compiled ? 1 : NOT_COMPILED;
        for (int level = 0; level < count; level++) {
            named = (struct dumped_frame){0};
            count = adapter->name_compiled(frame, level, &named);
            if (level < count)
                add_managed(naming, &named.name);
        }
        if (count != NOT_COMPILED)
            return true;
    }
    return false;
}

static bool is_hidden(const struct naming *naming, const struct shake_frame *frame)
{
    return frame->pc >= naming->hidden_start && frame->pc < naming->hidden_end;
}

static struct snapshot_stack name_stack(struct naming *naming, const struct reading *reading)
{
    size_t depth = reading->walk.depth, managed_count = reading->managed_count;
    struct merged_frame managed[READING_MAX_MANAGED];
    struct frame_merge merge = {{reading->native, depth}, .managed = managed};
    for (size_t m = 0; m < managed_count; m++)
        frame_merge_add(&merge, reading->managed[m].sp);

    buffer_cut(&naming->frames, 0);
    for (size_t i = 0, m = 0; i <= depth; i++) {
        for (; m < managed_count && managed[m].inner_natives == i; m++)
            add_managed(naming, &reading->managed[managed[m].index].name);
        if (i < depth && !is_hidden(naming, &reading->native[i]) &&
            !add_compiled(naming, &reading->native[i]))
            add_native(naming, &reading->native[i]);
    }

    bool cut = managed_count == READING_MAX_MANAGED;
    return (struct snapshot_stack){
        .frames = snapshot_intern(naming->snapshot, naming->frames.bytes, naming->frames.size),
        .end = snapshot_intern_text(naming->snapshot,
                                    shake_end_name(cut ? SHAKE_END_TRUNCATED : reading->walk.end)),
    };
}

void naming_fill(struct naming *naming, const struct reading *reading,
                 struct snapshot_thread *thread)
{
    struct snapshot *snapshot = naming->snapshot;
    const struct thread_traits *traits = &reading->traits;
    struct snapshot_stack stack = name_stack(naming, reading);
    stack.global_lock = snapshot_intern_text(snapshot, traits->global_lock);
    stack.lock_kind = snapshot_intern_text(snapshot, traits->wait.kind);
    stack.lock = traits->wait.address;
    stack.owner = traits->wait.owner;
    stack.owner_pointer = traits->wait.owner_pointer;
    thread->stack = snapshot_intern(snapshot, &stack, sizeof stack);
    thread->managed_name = snapshot_intern_text(snapshot, traits->name);
    thread->thread_pointer = reading->thread.thread_pointer;
    thread->call = reading->thread.call;
}

void naming_set_obstacle(struct naming *naming, struct snapshot_thread *thread, const char *why)
{
    struct snapshot_stack stack = snapshot_stack(naming->snapshot, thread->stack);
    stack.obstacle = snapshot_intern_text(naming->snapshot, why);
    thread->stack = snapshot_intern(naming->snapshot, &stack, sizeof stack);
}

void naming_free(struct naming *naming)
{
    buffer_free(&naming->known);
    buffer_free(&naming->frames);
    buffer_free(&naming->image);
}
