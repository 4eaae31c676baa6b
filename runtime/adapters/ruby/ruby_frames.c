/* Names Ruby's frames as its backtraces do, and locates them among the native frames. */
#include "ruby_frames.h"

#include "ruby_stack.h"
#include "runtime/adapters/function_span.h"

#include <xxhash.h>

/* Moves outwards through a native stack, in step with the Ruby frames. */
struct locator {
    struct native_stack stack;
    size_t next;
};

/* The interpreter's loop is a static function. Its instructions are threaded code, so each is an
 * address inside it, or else inside a smaller part that the compiler has split off. */
static struct function_span interpreter;

static void learn_interpreter(const struct ruby_frame *frame)
{
    if (frame->is_c_method || function_span_holds(interpreter, frame->code) ||
        !adapter_module_holds(ruby.module, frame->code))
        return;
    struct function_span span = function_span_at(frame->code);
    if (span.size > interpreter.size)
        interpreter = span;
}

static bool runs_ruby_code(const struct shake_frame *frame)
{
    return frame->flags & SHAKE_FRAME_GENERATED || function_span_holds(interpreter, frame->pc);
}

/* A C method stands just outside its function. That has no frame if it ended in a tail call. */
static uintptr_t locate_c_method(struct locator *locator, const struct ruby_frame *frame)
{
    const struct shake_frame *native = locator->stack.frames;
    struct function_span function = function_span_at(frame->code);
    for (size_t i = locator->next; i + 1 < locator->stack.depth && !runs_ruby_code(&native[i]);
         i++) {
        if (function_span_holds(function, native[i].pc - 1)) {
            locator->next = i + 1;
            return native[i + 1].sp;
        }
    }
    return 0;
}

static uintptr_t locate_ruby_method(struct locator *locator, const struct ruby_frame *frame)
{
    const struct shake_frame *native = locator->stack.frames;
    size_t i = locator->next;
    while (i < locator->stack.depth && !runs_ruby_code(&native[i]))
        i++;
    if (i == locator->stack.depth)
        return 0;
    locator->next = i;
    while (frame->ends_interpreter && locator->next < locator->stack.depth &&
           runs_ruby_code(&native[locator->next]))
        locator->next++;
    return native[i].sp;
}

/* Returns 0 for a frame that belongs just inside its caller. */
static uintptr_t locate(struct locator *locator, const struct ruby_frame *frame)
{
    return frame->is_c_method ? locate_c_method(locator, frame)
                              : locate_ruby_method(locator, frame);
}

static uintptr_t callee_of(const struct ruby_frame *frame)
{
    return frame->is_c_method && !adapter_module_holds(ruby.module, frame->code) ? frame->code : 0;
}

static uint64_t hash_text(struct runtime_text text, uint64_t seed)
{
    return XXH3_64bits_withSeed((const void *)text.bytes, text.length, seed);
}

/* The frames from `frame` outwards. */
static struct ruby_stack stack_from(const struct managed_frame *frame)
{
    return (struct ruby_stack){(uintptr_t)frame->code, (uintptr_t)frame->position, ACCESS_DIRECT};
}

/* Keys come from the texts, since the collector reuses and moves every address of a frame. A C
 * method shows its caller's file and line, so its key takes in the caller's. */
size_t ruby_frames_walk(struct managed_frame *frames, size_t max)
{
    struct ruby_stack stack = ruby_stack_of_caller();
    struct ruby_frame frame;
    struct runtime_text path = {0}; /* neighbours often share it */
    uint64_t path_hash = 0;
    size_t count = 0, located = 0;
    for (uintptr_t address; count < max && (address = ruby_stack_next(&stack, &frame));) {
        frames[count++] = (struct managed_frame){.key = hash_text(frame.label, 0),
                                                 .code = (const void *)address,
                                                 .position = (intptr_t)stack.end};
        if (frame.is_c_method)
            continue;
        if (frame.path.bytes != path.bytes || frame.path.length != path.length)
            path_hash = hash_text(path = frame.path, 0);
        uint64_t location = adapter_mix(path_hash, frame.line);
        for (; located < count; located++)
            frames[located].key = adapter_mix(frames[located].key, location);
    }
    /* C methods whose caller lies beyond `max` have no sure key. */
    return count < max ? count : located;
}

static void name_frame(struct ruby_stack callers, struct ruby_frame frame,
                       struct managed_name *name)
{
    runtime_copy_text(callers.access, name->function, sizeof name->function, frame.label);
    while (frame.is_c_method)
        if (!ruby_stack_next(&callers, &frame))
            return;
    runtime_copy_path(callers.access, name->file, sizeof name->file, frame.path);
    name->line = frame.line;
}

void ruby_frames_name(const struct managed_frame *frame, struct managed_name *name)
{
    struct ruby_stack stack = stack_from(frame);
    struct ruby_frame read;
    if (ruby_stack_next(&stack, &read))
        name_frame(stack, read, name);
}

static void learn_interpreter_from(struct ruby_stack stack)
{
    struct ruby_frame frame;
    for (size_t i = 0; i < MANAGED_MAX_DEPTH && ruby_stack_next(&stack, &frame); i++)
        learn_interpreter(&frame);
}

void ruby_frames_locate(struct native_stack stack, struct managed_frame *frames, size_t count)
{
    if (count == 0)
        return;
    learn_interpreter_from(stack_from(&frames[0]));
    struct locator locator = {stack, 0};
    for (size_t i = 0; i < count; i++) {
        struct ruby_stack rest = stack_from(&frames[i]);
        struct ruby_frame frame;
        bool is_read = ruby_stack_next(&rest, &frame);
        frames[i].sp = is_read ? locate(&locator, &frame) : 0;
        frames[i].callee = is_read ? callee_of(&frame) : 0;
    }
    for (size_t i = count - 1; i > 0; i--)
        if (!frames[i - 1].sp)
            frames[i - 1].sp = frames[i].sp;
}

size_t ruby_frames_dump(const struct dumped_thread *thread, struct dumped_frame *frames, size_t max)
{
    struct ruby_stack stack = ruby_stack_of_thread(thread->thread_pointer);
    learn_interpreter_from(stack);
    struct locator locator = {thread->stack, 0};
    struct ruby_frame frame;
    size_t count = 0;
    for (; count < max && ruby_stack_next(&stack, &frame); count++) {
        frames[count] =
            (struct dumped_frame){.sp = locate(&locator, &frame), .callee = callee_of(&frame)};
        name_frame(stack, frame, &frames[count].name);
    }
    for (size_t i = count; i > 1; i--)
        if (!frames[i - 2].sp)
            frames[i - 2].sp = frames[i - 1].sp;
    return count;
}
