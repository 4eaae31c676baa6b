/* Searches a native stack for running Lua threads. */
#include "lua_threads.h"

#include "lua_runtime.h"
#include "runtime/adapters/runtime_memory.h"
#include "runtime/adapters/shadow_map.h"
#include "unwind/base/thread_blocks.h"

enum {
    /* Lua passes the thread to all its functions, so one is saved this close to the allocator, and
     * a coroutine's resumer this close to its base. */
    SEARCH_BYTES = 1024,
    /* An extension's malloc may be far from Lua's frames, behind buffers of its own. */
    MALLOC_SEARCH_BYTES = 8192,
    /* A handler further up than this is taken to be on another stack. */
    MAX_HANDLER_DISTANCE = 1 << 20,
    MAX_HANDLERS = 256, /* above LUAI_MAXCCALLS */
};

static struct shadow_map known;
static atomic_size_t known_count; /* never too low */

/* A thread is aligned to 8 bytes, so the note says which half of the granule it starts in. */
static uint8_t note_for(uintptr_t thread)
{
    return (uint8_t)(1 + thread % (1 << SHADOW_GRANULE_BITS));
}

void lua_threads_add(uintptr_t thread)
{
    if (!shadow_map_get(&known, thread))
        known_count++;
    shadow_map_set(&known, thread, note_for(thread));
}

void lua_threads_remove(uintptr_t thread)
{
    if (!shadow_map_get(&known, thread))
        return;
    shadow_map_set(&known, thread, 0);
    known_count--;
}

/* The part of the caller's stack that is known to be readable. */
static THREAD_LOCAL struct {
    uintptr_t start, end;
} readable;

/* How far the stack can be read from `sp` towards `wanted`. Each page is probed once. */
static uintptr_t readable_end(uintptr_t sp, uintptr_t wanted)
{
    uintptr_t page = page_start(sp);
    if (page < readable.start || page >= readable.end) {
        readable.start = page;
        readable.end = page + PAGE_BYTES;
    }
    while (readable.end < wanted && memory_is_readable(readable.end))
        readable.end += PAGE_BYTES;
    return wanted < readable.end ? wanted : readable.end;
}

static bool is_listed(const struct running_threads *found, uintptr_t thread)
{
    for (size_t i = 0; i < found->count; i++) {
        if (found->threads[i].thread == thread)
            return true;
    }
    return false;
}

static void insert_in_order(struct running_threads *found, struct running_thread running)
{
    size_t at = found->count;
    if (found->count < LUA_MAX_NESTED_THREADS)
        found->count++;
    for (; at > 0 && found->threads[at - 1].base > running.base; at--) {
        if (at < LUA_MAX_NESTED_THREADS)
            found->threads[at] = found->threads[at - 1];
    }
    if (at < LUA_MAX_NESTED_THREADS)
        found->threads[at] = running;
}

/* The thread's outermost handler between `sp` and `end`, or 0 if it has none there. */
SPECIALISED uintptr_t base_of(enum access access, uintptr_t thread, uintptr_t sp, uintptr_t end)
{
    uintptr_t base = 0;
    uintptr_t handler = runtime_word(access, thread + offsetof(struct lua_thread, handler));
    for (unsigned i = 0; i < MAX_HANDLERS && handler > sp && handler > base && handler < end; i++) {
        if (access == ACCESS_DIRECT &&
            readable_end(sp, handler + sizeof handler) < handler + sizeof handler)
            break;
        base = handler;
        handler = runtime_word(access, handler);
    }
    return base;
}

void lua_threads_of_caller(const struct call *call, uintptr_t main_thread,
                           struct running_threads *found)
{
    uintptr_t sp = (uintptr_t)call;
    uintptr_t end = readable_end(sp, sp + (main_thread ? SEARCH_BYTES : MALLOC_SEARCH_BYTES));
    found->count = 0;
    const size_t all = known_count;
    for (uintptr_t at = sp; at < end && found->count < all; at += sizeof at) {
        uintptr_t word = runtime_word(ACCESS_DIRECT, at);
        if (shadow_map_get(&known, word) != note_for(word) || is_listed(found, word))
            continue;
        uintptr_t base = base_of(ACCESS_DIRECT, word, sp, at + MAX_HANDLER_DISTANCE);
        if (!base)
            continue;
        insert_in_order(found, (struct running_thread){word, base});
        if (base + SEARCH_BYTES > end)
            end = readable_end(sp, base + SEARCH_BYTES);
    }
    /* A host may call into Lua without protection. */
    if (main_thread && !is_listed(found, main_thread) && found->count < LUA_MAX_NESTED_THREADS)
        found->threads[found->count++] = (struct running_thread){main_thread, 0};
}

static bool is_thread(uintptr_t address)
{
    struct lua_thread thread;
    if (!memory_copy(&thread, address, sizeof thread) || thread.tag != LUA_TAG_THREAD)
        return false;
    uintptr_t main_thread =
        runtime_word(ACCESS_CHECKED, thread.global + offsetof(struct lua_global, main_thread));
    return main_thread + sizeof thread == thread.global;
}

static void search_frame(uintptr_t start, uintptr_t end, struct native_stack stack,
                         struct running_threads *found)
{
    /* In C, the thread is in luaD_rawrunprotected's frame: a jmp_buf and a few words. Compiled as
     * C++, that function has no jmp_buf and keeps the thread in a register, which a small frame
     * nearby saves. */
    uintptr_t words[40];
    const size_t bytes = end - start;
    if (bytes > sizeof words || !memory_copy(words, start, bytes))
        return;
    for (size_t i = 0; i < bytes / sizeof *words; i++) {
        uintptr_t word = words[i];
        if (word < PAGE_BYTES || word % sizeof word || is_listed(found, word) || !is_thread(word))
            continue;
        uintptr_t base =
            base_of(ACCESS_CHECKED, word, stack.frames[0].sp, stack.frames[stack.depth - 1].sp);
        if (base)
            insert_in_order(found, (struct running_thread){word, base});
    }
}

void lua_threads_of_stack(struct native_stack stack, struct running_threads *found)
{
    found->count = 0;
    for (size_t i = 0; i + 1 < stack.depth; i++) {
        if (module_of_frame(&stack.frames[i]) == lua.module)
            search_frame(stack.frames[i].sp, stack.frames[i + 1].sp, stack, found);
    }
}
