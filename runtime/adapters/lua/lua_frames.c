/* Lists the frames of the running Lua threads, and locates them among the native ones. */
#include "lua_frames.h"

#include "lua_runtime.h"
#include "lua_threads.h"
#include "runtime/adapters/code_key.h"
#include "runtime/adapters/function_span.h"
#include "runtime/adapters/objects.h"
#include "runtime/adapters/runtime_memory.h"

struct cursor {
    struct running_threads running;
    size_t next_thread;
    struct running_thread current;
    struct lua_thread thread;
    uintptr_t call;
};

/* A key for where `call` stands, or 0 if it cannot be read, as while Lua moves its stack. */
SPECIALISED uint64_t position_key(enum access access, const struct lua_thread *thread,
                                  const struct lua_call *call)
{
    struct lua_value function;
    if (call->function < thread->stack || call->function >= thread->stack_end ||
        !runtime_read(access, &function, call->function, sizeof function))
        return 0;
    if (call->status & LUA_CALL_IS_C)
        return 1; /* it has no line, and its caller gives it its name */
    if (function.tag != LUA_TAG_LUA_CLOSURE)
        return 0;
    uintptr_t prototype = runtime_word(access, function.value + LUA_CLOSURE_BODY);
    return code_key(prototype, (uint32_t)call->next_instruction);
}

SPECIALISED bool enter_next_thread(enum access access, struct cursor *cursor)
{
    if (cursor->next_thread == cursor->running.count)
        return false;
    cursor->current = cursor->running.threads[cursor->next_thread++];
    bool readable =
        runtime_read(access, &cursor->thread, cursor->current.thread, sizeof cursor->thread);
    cursor->call = readable ? cursor->thread.call : 0;
    return true;
}

/* Until it is placed, a frame's `sp` is its thread's base. */
SPECIALISED bool cursor_next(enum access access, struct cursor *cursor, struct managed_frame *frame)
{
    const unsigned naming = LUA_CALL_IN_HOOK | LUA_CALL_IN_FINALIZER;
    struct lua_call call, caller;
    uint64_t key;
    while (!cursor->call || !runtime_read(access, &call, cursor->call, sizeof call) ||
           !call.previous || !runtime_read(access, &caller, call.previous, sizeof caller) ||
           !(key = position_key(access, &cursor->thread, &call))) {
        if (!enter_next_thread(access, cursor))
            return false;
    }
    /* A function is named after the instruction that called it. */
    key = adapter_mix(key, (call.status & LUA_CALL_IS_TAIL) | (caller.status & naming));
    bool ends_run = !(call.status & LUA_CALL_IS_C) &&
                    (call.status & LUA_CALL_IS_FRESH || caller.status & LUA_CALL_IS_C);
    *frame = (struct managed_frame){
        .key = adapter_mix(key, position_key(access, &cursor->thread, &caller)),
        .sp = cursor->current.base,
        .code = (const void *)cursor->call,
        .position = (intptr_t)cursor->current.thread | (ends_run ? LUA_FRAME_ENDS_RUN : 0),
    };
    cursor->call = call.previous;
    return true;
}

size_t lua_walk(const struct call *call, uintptr_t main_thread, struct managed_frame *frames,
                size_t max)
{
    struct cursor cursor;
    cursor.next_thread = cursor.call = 0;
    lua_threads_of_caller(call, main_thread, &cursor.running);
    size_t count = 0;
    while (count < max && cursor_next(ACCESS_DIRECT, &cursor, &frames[count]))
        count++;
    return count;
}

/* luaV_execute is never exported, but it is Lua's largest function by far: 12 KiB or more, where
 * the next has 6. */
static bool is_interpreter(const struct shake_frame *frame)
{
    const size_t least_bytes = 10 << 10;
    return module_of_frame(frame) == lua.module &&
           function_span_at(frame->pc - 1).size >= least_bytes;
}

/* Pairs the runs of Lua frames with the native frames of luaV_execute, from the inside out.
 * `*next` is the first native frame that is not used up. A coroutine's runs from before its last
 * yield have no native frame any more, and stay at its base. */
static void locate_frame(struct native_stack stack, size_t *next, struct managed_frame *frame)
{
    uintptr_t base = frame->sp ? frame->sp : UINTPTR_MAX;
    for (; *next < stack.depth && stack.frames[*next].sp < base; ++*next) {
        if (is_interpreter(&stack.frames[*next])) {
            frame->sp = stack.frames[*next].sp;
            *next += frame->position & LUA_FRAME_ENDS_RUN;
            return;
        }
    }
}

SPECIALISED uintptr_t callee_of(enum access access, const struct managed_frame *frame)
{
    struct lua_call call;
    struct lua_value value;
    if (!runtime_read(access, &call, (uintptr_t)frame->code, sizeof call) ||
        !(call.status & LUA_CALL_IS_C) ||
        !runtime_read(access, &value, call.function, sizeof value))
        return 0;
    uintptr_t function = value.tag & LUA_TAG_COLLECTABLE
                             ? runtime_word(access, value.value + LUA_CLOSURE_BODY)
                             : value.value;
    return adapter_module_holds(lua.module, function) ? 0 : function;
}

/* Every stack is in scope, so the agent does not look for extensions. */
static void notice_extension(uintptr_t function)
{
    static const struct module *last;
    if (!function || adapter_host.mode != AGENT_GC ||
        (last && adapter_module_holds(last, function)))
        return;
    last = module_at(function);
    extension_noticed(function, false);
}

void lua_locate_frames(struct native_stack stack, struct managed_frame *frames, size_t count)
{
    size_t next = 0;
    for (size_t i = 0; i < count; i++) {
        locate_frame(stack, &next, &frames[i]);
        frames[i].callee = callee_of(ACCESS_DIRECT, &frames[i]);
        notice_extension(frames[i].callee);
    }
}

size_t lua_dump_thread(const struct dumped_thread *thread, struct dumped_frame *frames, size_t max)
{
    struct cursor cursor = {0};
    lua_threads_of_stack(thread->stack, &cursor.running);
    struct managed_frame frame;
    size_t count = 0, next = 0;
    for (; count < max && cursor_next(ACCESS_CHECKED, &cursor, &frame); count++) {
        locate_frame(thread->stack, &next, &frame);
        frames[count] =
            (struct dumped_frame){.sp = frame.sp, .callee = callee_of(ACCESS_CHECKED, &frame)};
        lua_name_frame(&frame, &frames[count].name);
    }
    return count;
}
