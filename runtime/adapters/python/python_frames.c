/* Lists a thread's Python frames, from that thread or from the dump's. It calls nothing that needs
 * the GIL. */
#include "python_frames.h"

#include "python_runtime.h"
#include "runtime/adapters/code_key.h"
#include "runtime/adapters/runtime_memory.h"

enum {
    /* Ends a walk through lists that changed meanwhile and now form a loop. */
    MAX_LINKS = 1 << 16,
};

/* Each call of the interpreter loop keeps a record on the native stack, whose address tells where
 * its Python frames belong. Up to 3.11 the records form a list of their own. Later, each is a link
 * in the list of frames, behind the frames that it runs. */
struct cursor {
    uintptr_t frame;
    uintptr_t entry; /* the record of `frame`, or 0 if it has not been looked for yet */
};

SPECIALISED struct cursor cursor_of_thread(enum access access, uintptr_t thread)
{
    uintptr_t top = runtime_word(access, thread + python.layout.thread_top);
    if (python.layout.minor == 10)
        return (struct cursor){runtime_word(access, thread + PYTHON_310_THREAD_FRAME), top};
    if (python.layout.minor >= 13 || !top)
        return (struct cursor){top, 0};
    return (struct cursor){runtime_word(access, top + python.layout.entry_frame),
                           python.layout.minor == 11 ? top : 0};
}

SPECIALISED uint8_t byte_at(enum access access, uintptr_t address)
{
    uint8_t byte;
    return runtime_read(access, &byte, address, 1) ? byte : 0;
}

SPECIALISED bool is_entry(enum access access, uintptr_t frame)
{
    return byte_at(access, frame + python.layout.frame_owner) >= PYTHON_OWNED_BY_ENTRY;
}

SPECIALISED uintptr_t entry_behind(enum access access, uintptr_t frame)
{
    for (unsigned links = 0; frame && !is_entry(access, frame); links++) {
        if (links == MAX_LINKS)
            return 0;
        frame = runtime_word(access, frame + python.layout.frame_previous);
    }
    return frame;
}

SPECIALISED bool read_frame_of_310(enum access access, uintptr_t frame,
                                   struct managed_frame *result)
{
    uintptr_t code = runtime_word(access, frame + python.layout.frame_code);
    int index;
    if (runtime_word(access, code + PYTHON_OBJECT_TYPE) != python.code_type ||
        !runtime_read(access, &index, frame + PYTHON_310_FRAME_INSTRUCTION, sizeof index))
        return false;
    result->position = (intptr_t)index * PYTHON_INSTRUCTION_BYTES;
    result->key = code_key(code, (uint32_t)result->position);
    result->code = (const void *)code;
    return true;
}

/* In 3.10 each frame has a call of the interpreter loop to itself, except a generator that only
 * passes a `throw` on to the one that it waits for. That one has its values put away, and stands
 * before its YIELD_FROM. */
SPECIALISED bool passes_throw_on(enum access access, uintptr_t frame,
                                 const struct managed_frame *read)
{
    if ((int32_t)runtime_int_field(access, frame, PYTHON_310_FRAME_STACK_DEPTH) <= 0)
        return false;
    uintptr_t bytes = runtime_word(access, (uintptr_t)read->code + PYTHON_310_CODE_INSTRUCTIONS);
    uintptr_t next = (uintptr_t)(read->position + PYTHON_INSTRUCTION_BYTES);
    return next < runtime_word(access, bytes + PYTHON_OBJECT_SIZE) &&
           byte_at(access, bytes + PYTHON_BYTES_DATA + next) == PYTHON_310_YIELD_FROM;
}

/* Returns false for a frame that tracebacks leave out, as its function has not started yet. */
SPECIALISED bool read_frame(enum access access, uintptr_t frame, struct managed_frame *result)
{
    const uintptr_t reference_tag = 1; /* from 3.14 */
    const struct python_layout *layout = &python.layout;
    uintptr_t code = runtime_word(access, frame + layout->frame_code) & ~reference_tag;
    int first_traceable;
    if (runtime_word(access, code + PYTHON_OBJECT_TYPE) != python.code_type ||
        !runtime_read(access, &first_traceable, code + layout->code_first_traceable, sizeof(int)))
        return false;
    intptr_t offset = (intptr_t)(runtime_word(access, frame + PYTHON_FRAME_INSTRUCTION) - code -
                                 layout->code_size);
    if (offset < first_traceable * PYTHON_INSTRUCTION_BYTES &&
        byte_at(access, frame + layout->frame_owner) != PYTHON_OWNED_BY_GENERATOR)
        return false;
    if (access == ACCESS_CHECKED && (uintptr_t)offset / PYTHON_INSTRUCTION_BYTES >=
                                        runtime_word(access, code + PYTHON_OBJECT_SIZE))
        return false;
    result->key = code_key(code, (uint32_t)offset);
    result->code = (const void *)code;
    result->position = offset;
    return true;
}

SPECIALISED bool cursor_next(enum access access, struct cursor *cursor,
                             struct managed_frame *result)
{
    for (unsigned links = 0; cursor->frame && links < MAX_LINKS; links++) {
        uintptr_t frame = cursor->frame;
        cursor->frame = runtime_word(access, frame + python.layout.frame_previous);
        if (python.layout.minor == 10) {
            if (!read_frame_of_310(access, frame, result))
                return false;
            result->sp = cursor->entry;
            if (!passes_throw_on(access, frame, result))
                cursor->entry = runtime_field(access, cursor->entry, python.layout.entry_previous);
            return true;
        }
        if (python.layout.minor == 11) {
            result->sp = cursor->entry;
            /* A frame's own is_entry is stale in a generator that only passes a `throw` on. */
            uintptr_t outer = runtime_field(access, cursor->entry, python.layout.entry_previous);
            if (runtime_field(access, outer, python.layout.entry_frame) == cursor->frame)
                cursor->entry = outer;
        } else if (is_entry(access, frame)) {
            cursor->entry = 0;
            continue;
        } else {
            if (!cursor->entry)
                cursor->entry = entry_behind(access, cursor->frame);
            result->sp = cursor->entry;
        }
        if (read_frame(access, frame, result))
            return true;
    }
    return false;
}

size_t python_walk(bool has_gil, struct managed_frame *frames, size_t max)
{
    /* Py_Finalize frees the state of daemon threads, which may still be running C code. */
    if (!has_gil && !python.is_initialized())
        return 0;
    uintptr_t thread = (uintptr_t)(has_gil ? python.running_thread() : python.own_thread());
    if (!thread)
        return 0;
    struct cursor cursor = cursor_of_thread(ACCESS_DIRECT, thread);
    size_t count = 0;
    while (count < max && cursor_next(ACCESS_DIRECT, &cursor, &frames[count]))
        count++;
    return count;
}

uintptr_t python_innermost_frame(uintptr_t state)
{
    return cursor_of_thread(ACCESS_CHECKED, state).frame;
}

size_t python_dump_frames(uintptr_t state, struct dumped_frame *frames, size_t max)
{
    struct cursor cursor = cursor_of_thread(ACCESS_CHECKED, state);
    struct managed_frame frame;
    size_t count = 0;
    for (; count < max && cursor_next(ACCESS_CHECKED, &cursor, &frame); count++) {
        frames[count] = (struct dumped_frame){.sp = frame.sp};
        python_name_dumped_frame(&frame, &frames[count].name);
    }
    return count;
}
