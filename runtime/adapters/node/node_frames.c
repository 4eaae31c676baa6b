/* V8 may be asked for its stack only where an add-on could call it. That answer is exact, and the
 * same however the code has been compiled, so a site's id does not depend on the JIT. At a malloc
 * and in a dump, the frames are read from the native stack instead.
 *
 * Either way is slow, so a thread remembers the answers by the raw words of its frames. */
#include "node_frames.h"

#include "node_api.h"
#include "runtime/adapters/runtime_memory.h"
#include "unwind/base/thread_blocks.h"
#include "unwind/walk/capture.h"
#include "v8_objects.h"

#include <stdatomic.h>
#include <xxhash.h>

enum {
    MAX_NATIVE = 256,
    FRAME_RECORD_BYTES = 16, /* V8 keeps it at the top of the frame on every processor */
    MAX_TRACED = 62,
    KNOWN_TRACES = 1 << 11,
    KNOWN_FRAMES = 1 << 14,
    MARK_COMPACT = 1 << 2, /* kGCTypeMarkSweepCompact */
    DETAILED = 0x7f,       /* StackTrace::kDetailed */
    FROM_STACK = -1,       /* a frame's `position`, unless that is its index in the trace */
};

/* What lies below the frame record of a JavaScript function. Other frames have a small integer in
 * place of the context. */
struct fixed_frame {
    uintptr_t offset, bytecode; /* in the interpreter's frames only */
    uintptr_t argument_count, function, context;
};

struct walker {
    struct shake_frame native[MAX_NATIVE];
    v8_handle trace; /* of the current walk, or null */
    struct known_trace {
        uint64_t key;
        size_t count;
        uint64_t names[MAX_TRACED];
    } traces[KNOWN_TRACES];
    struct known_frame {
        uint64_t key, name; /* 0 is no name */
    } frames[KNOWN_FRAMES];
};

static struct thread_blocks walkers = {.block_size = sizeof(struct walker)};
static THREAD_LOCAL struct thread_claim claim;

/* Code is freed and moved only by a major collection. Each starts new keys. */
static _Atomic uint64_t epoch = 1;

static void on_major_collection(struct v8_isolate *isolate, int type, int flags, void *data)
{
    (void)isolate, (void)type, (void)flags, (void)data;
    epoch++;
}

void node_frames_watch(struct v8_isolate *isolate)
{
    epoch++;
    node.after_collection(isolate, on_major_collection, NULL, MARK_COMPACT);
}

/* V8's builtins lie in Node's module, but like generated code they have no unwind info. */
static bool is_v8_code(struct native_stack stack, size_t i)
{
    return stack.frames[i].flags & SHAKE_FRAME_GENERATED ||
           (i + 1 < stack.depth && stack.frames[i + 1].flags & SHAKE_FRAME_GUESSED &&
            module_of_frame(&stack.frames[i]) == node.module);
}

/* How V8 enters an add-on depends on what it has compiled, and so does all that lies beyond. A
 * replay of collections needs ids that do not. */
size_t node_cut(struct native_stack stack)
{
    if (adapter_host.mode != AGENT_GC)
        return stack.depth;
    size_t depth = 0, through_add_on = 0;
    for (; depth < stack.depth && !is_v8_code(stack, depth); depth++)
        if (node_is_add_on(module_of_frame(&stack.frames[depth])))
            through_add_on = depth + 1;
    return depth < stack.depth && through_add_on ? through_add_on : depth;
}

/* Where the fixed part of frame `i` would be, or 0 if it has no room for one. */
static uintptr_t fixed_part(struct native_stack stack, size_t i)
{
    if (i + 1 == stack.depth || !is_v8_code(stack, i))
        return 0;
    uintptr_t record = stack.frames[i + 1].sp - FRAME_RECORD_BYTES;
    return record >= stack.frames[i].sp + 2 * sizeof record ? record - sizeof(struct fixed_frame)
                                                            : 0;
}

/* Its `function` is 0 if it is no JavaScript frame. */
SPECIALISED struct v8_frame read_frame(enum access access, uintptr_t address)
{
    struct fixed_frame fixed;
    if (!address || !runtime_read(access, &fixed, address, sizeof fixed) ||
        !v8_is_object(fixed.context) || !v8_is_object(fixed.function))
        return (struct v8_frame){0};
    if (!v8_is_object(fixed.bytecode) || (uint32_t)fixed.offset)
        return (struct v8_frame){fixed.function, 0, 0};
    return (struct v8_frame){fixed.function, fixed.bytecode, (uint32_t)(fixed.offset >> 32)};
}

/* Closures come and go, so the code stands for the function. */
static uint64_t raw_key(uintptr_t pc, struct v8_frame frame)
{
    return adapter_mix(adapter_mix(adapter_mix(epoch, pc), frame.bytecode), frame.offset);
}

static uint64_t hash_name(const struct managed_name *name)
{
    return XXH64(name, sizeof *name, 0) | 1;
}

static void name_traced(struct walker *walker, size_t index, struct managed_name *name)
{
    v8_handle frame = node.trace_frame(walker->trace, node.current_isolate(), (uint32_t)index);
    name->line = (uint32_t)(node.frame_location(frame).line + 1);
    v8_handle function = node.frame_function(frame), script = node.frame_script(frame);
    v8_name_by_strings(function ? *function : 0, script ? *script : 0, name);
}

/* Its handles join the add-on's scope. They keep no object of the program's alive. */
static size_t take_trace(struct walker *walker)
{
    walker->trace = node.current_trace(node.current_isolate(), MAX_TRACED, DETAILED);
    return walker->trace ? (size_t)node.trace_length(walker->trace) : 0;
}

static size_t walk_by_trace(struct walker *walker, struct native_stack stack,
                            struct managed_frame *frames, size_t max)
{
    uint64_t key = 0;
    uintptr_t innermost = 0;
    for (size_t i = 0; i < stack.depth; i++) {
        struct v8_frame frame = read_frame(ACCESS_DIRECT, fixed_part(stack, i));
        if (!frame.function)
            continue;
        key = adapter_mix(key, raw_key(stack.frames[i].pc, frame));
        innermost = innermost ?: stack.frames[i].sp;
    }
    struct known_trace *known = &walker->traces[key % KNOWN_TRACES];
    walker->trace = NULL;
    if (!key)
        return 0;
    if (known->key != key) {
        known->key = key;
        known->count = take_trace(walker);
        for (size_t i = 0; i < known->count; i++) {
            struct managed_name name = {0};
            name_traced(walker, i, &name);
            known->names[i] = hash_name(&name);
        }
    }
    size_t count = known->count < max ? known->count : max;
    for (size_t i = 0; i < count; i++)
        frames[i] = (struct managed_frame){
            .key = known->names[i], .sp = innermost, .position = (intptr_t)i};
    return count;
}

static size_t walk_by_stack(struct walker *walker, struct native_stack stack,
                            struct managed_frame *frames, size_t max)
{
    size_t count = 0;
    for (size_t i = 0; i < stack.depth && count < max; i++) {
        uintptr_t address = fixed_part(stack, i);
        struct v8_frame frame = read_frame(ACCESS_DIRECT, address);
        if (!frame.function)
            continue;
        uint64_t key = raw_key(stack.frames[i].pc, frame);
        struct known_frame *known = &walker->frames[key % KNOWN_FRAMES];
        if (known->key != key) {
            struct managed_name name = {0};
            *known = (struct known_frame){key, v8_name_frame(frame, &name) ? hash_name(&name) : 0};
        }
        if (known->name)
            frames[count++] = (struct managed_frame){.key = known->name,
                                                     .sp = stack.frames[i].sp,
                                                     .code = (const void *)address,
                                                     .position = FROM_STACK};
    }
    return count;
}

static bool has_add_on(struct native_stack stack)
{
    for (size_t i = 0; i < stack.depth; i++)
        if (node_is_add_on(module_of_frame(&stack.frames[i])))
            return true;
    return false;
}

size_t node_walk(const struct call *call, bool own, struct managed_frame *frames, size_t max)
{
    if (adapter_keeps_native_ids())
        return 0;
    struct walker *walker =
        node.current_isolate() ? claim.block ?: thread_blocks_claim(&walkers, &claim) : NULL;
    if (!walker)
        return 0;
    struct native_stack stack = {walker->native,
                                 capture_frames(call, walker->native, MAX_NATIVE).depth};
    if (own)
        return walk_by_trace(walker, stack, frames, max);
    /* Under `gc`, a block from malloc has a site only so that it can be named as a holder. */
    return adapter_host.mode != AGENT_GC || has_add_on(stack)
               ? walk_by_stack(walker, stack, frames, max)
               : 0;
}

void node_name_frame(const struct managed_frame *frame, struct managed_name *name)
{
    struct walker *walker = claim.block;
    if (frame->position == FROM_STACK)
        v8_name_frame(read_frame(ACCESS_DIRECT, (uintptr_t)frame->code), name);
    else if (walker->trace || take_trace(walker) > (size_t)frame->position)
        name_traced(walker, (size_t)frame->position, name);
}

size_t node_dump_thread(const struct dumped_thread *thread, struct dumped_frame *frames, size_t max)
{
    size_t count = 0;
    for (size_t i = 0; i < thread->stack.depth && count < max; i++) {
        struct v8_frame frame = read_frame(ACCESS_CHECKED, fixed_part(thread->stack, i));
        if (frame.function && v8_name_frame(frame, &frames[count].name))
            frames[count++].sp = thread->stack.frames[i].sp;
    }
    return count;
}
