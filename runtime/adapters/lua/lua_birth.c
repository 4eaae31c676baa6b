/* 5.4's lua_newstate allocates the main thread and the global state in one block, fills them in,
 * and then allocates the thread's stack. */
#include "lua_birth.h"

#include "lua_states.h"
#include "runtime/adapters/interpose.h"
#include "unwind/base/memory.h"
#include "unwind/base/thread_blocks.h"

enum {
    STATE_BYTES = 1624,
    /* A host's own allocator may add a header, or round the size up. */
    MAX_OVERHEAD = 64,
};

static THREAD_LOCAL uintptr_t candidate;

/* The block may have been freed since, or be anything else. */
static bool is_unfinished_state(uintptr_t address)
{
    struct {
        struct lua_thread thread;
        struct lua_global global;
    } state;
    return memory_copy(&state, address, sizeof state) && state.thread.tag == LUA_TAG_THREAD &&
           state.thread.global == address + sizeof state.thread && !state.thread.stack &&
           state.global.main_thread == address && state.global.stopped == LUA_STOPPED_INTERNALLY &&
           state.global.nil.tag != LUA_TAG_NIL;
}

/* The thread has no stack yet, so its error handler is lua_newstate's own. */
static bool is_built_by_caller(const struct lua_thread *thread)
{
    const uintptr_t frames_between = 4096;
    return thread->handler - (uintptr_t)__builtin_frame_address(0) < frames_between;
}

static __attribute__((noinline)) void wrap_state_in(uintptr_t block, uintptr_t caller)
{
    for (uintptr_t at = block; at <= block + MAX_OVERHEAD; at += sizeof at) {
        const struct lua_thread *thread = (const void *)(at + LUA_EXTRA_SPACE);
        if (!is_unfinished_state((uintptr_t)thread) || !is_built_by_caller(thread))
            continue;
        adapter_adopt(&lua_adapter, caller);
        if (adapter_is_attached(&lua_adapter) && lua.shape.version == LUA_5_4)
            lua_state_wrap(&lua, thread->global);
    }
}

void lua_birth_notice_block(const struct call *call, void *block, size_t bytes)
{
    uintptr_t before = candidate;
    candidate = bytes - STATE_BYTES <= MAX_OVERHEAD ? (uintptr_t)block : 0;
    if (before && bytes - LUA_FIRST_STACK_BYTES <= MAX_OVERHEAD)
        wrap_state_in(before, call->pc);
}
