/* Lists the frames of the running Lua threads, and locates them among the native ones. */
#include "lua_frames.h"

#include "lua_calls.h"
#include "lua_threads.h"
#include "lua_wording.h"
#include "runtime/adapters/code_key.h"
#include "runtime/adapters/function_span.h"

struct cursor {
    struct running_threads running;
    size_t next_thread;
    struct running_thread current;
    struct lua_stack stack;
    uintptr_t call;
};

/* A key for where `call` stands, or 0 if it cannot be read, as while Lua moves its stack. */
SPECIALISED uint64_t position_key(enum access access, enum lua_version version,
                                  const struct lua_stack *stack, const struct lua_call *call)
{
    if (call->function < stack->slots || call->function >= stack->slots_end)
        return 0;
    if (call->status & LUA_CALL_IS_C)
        return 1; /* it has no line, and its caller gives it its name */
    uintptr_t prototype = lua_function_body(access, version, call);
    return prototype ? code_key(prototype, (uint32_t)call->next_instruction) : 0;
}

SPECIALISED bool enter_next_thread(enum access access, enum lua_version version,
                                   struct cursor *cursor)
{
    if (cursor->next_thread == cursor->running.count)
        return false;
    cursor->current = cursor->running.threads[cursor->next_thread++];
    bool readable = lua_read_stack(access, version, cursor->current.thread, &cursor->stack);
    cursor->call = readable ? cursor->stack.call : 0;
    return true;
}

/* Until it is placed, a frame's `sp` is its thread's base. */
SPECIALISED bool cursor_next(enum access access, enum lua_version version, struct cursor *cursor,
                             struct managed_frame *frame)
{
    const unsigned naming = LUA_CALL_IN_HOOK | LUA_CALL_IN_FINALIZER;
    const struct lua_stack *stack = &cursor->stack;
    struct lua_call call, caller;
    uint64_t key;
    while (!cursor->call || !lua_read_call(access, version, stack, cursor->call, &call) ||
           !call.previous || !lua_read_call(access, version, stack, call.previous, &caller) ||
           !(key = position_key(access, version, stack, &call))) {
        if (!enter_next_thread(access, version, cursor))
            return false;
    }
    /* A function is named after the instruction that called it. 5.3 looks at its own flags too. */
    key = adapter_mix(key, (call.status & LUA_CALL_IS_TAIL) | (caller.status & naming) |
                               (version == LUA_5_3 ? (call.status & naming) << 1 : 0));
    bool ends_run = !(call.status & LUA_CALL_IS_C) &&
                    (call.status & LUA_CALL_IS_FRESH || caller.status & LUA_CALL_IS_C ||
                     (version == LUA_5_1 && lua51_enters_anew(access, &caller)));
    *frame = (struct managed_frame){
        .key = adapter_mix(key, position_key(access, version, stack, &caller)),
        .sp = cursor->current.base,
        .code = (const void *)cursor->call,
        .position = (intptr_t)cursor->current.thread | (ends_run ? LUA_FRAME_ENDS_RUN : 0),
    };
    cursor->call = call.previous;
    return true;
}

SPECIALISED size_t list_frames(enum lua_version version, struct cursor *cursor,
                               struct managed_frame *frames, size_t max)
{
    size_t count = 0;
    while (count < max && cursor_next(ACCESS_DIRECT, version, cursor, &frames[count]))
        count++;
    return count;
}

size_t lua_walk(const struct call *call, uintptr_t main_thread, struct managed_frame *frames,
                size_t max)
{
    struct cursor cursor;
    cursor.next_thread = cursor.call = 0;
    cursor.stack = (struct lua_stack){0};
    lua_threads_of_caller(&lua, call, main_thread, &cursor.running);
    return lua.shape.version == LUA_5_4   ? list_frames(LUA_5_4, &cursor, frames, max)
           : lua.shape.version == LUA_5_3 ? list_frames(LUA_5_3, &cursor, frames, max)
                                          : list_frames(LUA_5_1, &cursor, frames, max);
}

/* luaV_execute is never exported, but it is Lua's largest function by far. In Debian's builds, the
 * next has 4, 3.5 and 6 KiB. */
static bool is_interpreter(const struct shake_frame *frame)
{
    static const size_t least_bytes[] = {
        [LUA_5_1] = 4600, [LUA_5_3] = 6 << 10, [LUA_5_4] = 10 << 10};
    return module_of_frame(frame) == lua.module &&
           function_span_at(frame->pc - 1).size >= least_bytes[lua.shape.version];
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
    uintptr_t thread = (uintptr_t)frame->position & ~(uintptr_t)LUA_FRAME_ENDS_RUN;
    struct lua_stack stack;
    struct lua_call call;
    if (!lua_read_stack(access, lua.shape.version, thread, &stack) ||
        !lua_read_call(access, lua.shape.version, &stack, (uintptr_t)frame->code, &call) ||
        !(call.status & LUA_CALL_IS_C))
        return 0;
    uintptr_t function = lua_function_body(access, lua.shape.version, &call);
    return adapter_module_holds(lua.module, function) ? 0 : function;
}

void lua_locate_frames(struct native_stack stack, struct managed_frame *frames, size_t count)
{
    size_t next = 0;
    for (size_t i = 0; i < count; i++) {
        locate_frame(stack, &next, &frames[i]);
        frames[i].callee = callee_of(ACCESS_DIRECT, &frames[i]);
        lua_notice_extension(frames[i].callee);
    }
}

size_t lua_dump_thread(const struct dumped_thread *thread, struct dumped_frame *frames, size_t max)
{
    struct cursor cursor = {0};
    lua_threads_of_stack(&lua, thread->stack, &cursor.running);
    struct managed_frame frame;
    size_t count = 0, next = 0;
    for (; count < max && cursor_next(ACCESS_CHECKED, lua.shape.version, &cursor, &frame);
         count++) {
        locate_frame(thread->stack, &next, &frame);
        frames[count] =
            (struct dumped_frame){.sp = frame.sp, .callee = callee_of(ACCESS_CHECKED, &frame)};
        lua_name_frame(&frame, &frames[count].name);
    }
    return count;
}
