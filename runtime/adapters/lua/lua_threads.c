/* Searches a native stack for running Lua threads. */
#include "lua_threads.h"

#include "runtime/adapters/runtime_memory.h"
#include "runtime/adapters/shadow_map.h"
#include "unwind/base/thread_blocks.h"

#include <setjmp.h>

enum {
    /* Lua passes the thread to all its functions, so one is saved this close to the allocator, and
     * a coroutine's resumer this close to its base, which is a jmp_buf. */
    SEARCH_BYTES = sizeof(jmp_buf) + 824,
    /* An extension's malloc may be far from Lua's frames, behind buffers of its own. */
    MALLOC_SEARCH_BYTES = 8192,
    /* In a dump: the largest frame that is searched, and the stack above a trace that is. */
    FRAME_SEARCH_BYTES = sizeof(jmp_buf) + 120,
    TRACE_SEARCH_BYTES = 4096,
    /* A handler further up than this is taken to be on another stack. */
    MAX_HANDLER_DISTANCE = 1 << 20,
    HANDLER_FLAGS = 3,  /* in LuaJIT */
    MAX_HANDLERS = 256, /* above LUAI_MAXCCALLS */
};

static struct shadow_map known;
static atomic_size_t known_count; /* never too low */

/* A thread is aligned to 8 bytes, so the note says which half of the granule it starts in. It
 * also tells apart the threads of two runtimes. */
static uint8_t note_for(const struct lua_shape *shape, uintptr_t thread)
{
    return (uint8_t)(1 + shape->version + thread % (1 << SHADOW_GRANULE_BITS));
}

void lua_threads_add(const struct lua_runtime *runtime, uintptr_t thread)
{
    if (!shadow_map_get(&known, thread))
        known_count++;
    shadow_map_set(&known, thread, note_for(&runtime->shape, thread));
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
    uintptr_t page = min_page_start(sp);
    if (page < readable.start || page >= readable.end) {
        readable.start = page;
        readable.end = page + MIN_PAGE_BYTES;
    }
    while (readable.end < wanted && memory_is_readable(readable.end))
        readable.end += MIN_PAGE_BYTES;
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
SPECIALISED uintptr_t base_of(enum access access, const struct lua_shape *shape, uintptr_t thread,
                              uintptr_t sp, uintptr_t end)
{
    uintptr_t base = 0;
    uintptr_t handler = runtime_word(access, thread + shape->handler) & ~(uintptr_t)HANDLER_FLAGS;
    for (unsigned i = 0; i < MAX_HANDLERS && handler >= sp && handler > base && handler < end;
         i++) {
        uintptr_t link = handler + shape->outer_handler;
        if (access == ACCESS_DIRECT && readable_end(sp, link + sizeof link) < link + sizeof link)
            break;
        base = handler;
        handler = runtime_word(access, link) & ~(uintptr_t)HANDLER_FLAGS;
    }
    return base;
}

void lua_threads_of_caller(const struct lua_runtime *runtime, const struct call *call,
                           uintptr_t main_thread, struct running_threads *found)
{
    const struct lua_shape *shape = &runtime->shape;
    uintptr_t sp = call_sp(call) - 2 * sizeof sp; /* a saved frame pointer may be the thread */
    uintptr_t end = readable_end(sp, sp + (main_thread ? SEARCH_BYTES : MALLOC_SEARCH_BYTES));
    found->count = 0;
    const size_t all = known_count;
    for (uintptr_t at = sp; at < end && found->count < all; at += sizeof at) {
        uintptr_t word = runtime_word(ACCESS_DIRECT, at);
        if (shadow_map_get(&known, word) != note_for(shape, word) || is_listed(found, word))
            continue;
        uintptr_t base = base_of(ACCESS_DIRECT, shape, word, sp, at + MAX_HANDLER_DISTANCE);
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

bool lua_threads_is_global(const struct lua_shape *shape, uintptr_t global)
{
    const size_t most_added = shape->version == LUA_JIT ? 32 : 0; /* by OpenResty, to a thread */
    uintptr_t main_thread = runtime_field(ACCESS_CHECKED, global, shape->main_thread);
    return main_thread && global - main_thread - shape->thread_bytes <= most_added;
}

static bool is_thread(const struct lua_shape *shape, uintptr_t address)
{
    uint8_t tag;
    return memory_copy(&tag, address + shape->tag, sizeof tag) && tag == shape->thread_tag &&
           lua_threads_is_global(shape, runtime_word(ACCESS_CHECKED, address + shape->global));
}

struct search {
    const struct lua_shape *shape;
    uintptr_t sp, end; /* of the whole stack */
    struct running_threads *found;
};

static void search_words(const struct search *search, uintptr_t start, size_t bytes)
{
    uintptr_t words[FRAME_SEARCH_BYTES / sizeof(uintptr_t)];
    if (bytes > sizeof words || !memory_copy(words, start, bytes))
        return;
    for (size_t i = 0; i < bytes / sizeof *words; i++) {
        uintptr_t word = words[i];
        if (word < MIN_PAGE_BYTES || word % sizeof word || is_listed(search->found, word) ||
            !is_thread(search->shape, word))
            continue;
        uintptr_t base = base_of(ACCESS_CHECKED, search->shape, word, search->sp, search->end);
        if (base)
            insert_in_order(search->found, (struct running_thread){word, base});
    }
}

/* In C, the thread is in luaD_rawrunprotected's frame: a jmp_buf and a few words. Compiled as C++,
 * that function has no jmp_buf and keeps the thread in a register, which a small frame nearby
 * saves. LuaJIT has it in its interpreter's frame. A trace lies beneath that, and ends the native
 * walk. */
void lua_threads_of_stack(const struct lua_runtime *runtime, struct native_stack stack,
                          struct running_threads *found)
{
    found->count = 0;
    if (!stack.depth)
        return;
    const struct shake_frame *last = &stack.frames[stack.depth - 1];
    bool ends_in_trace = runtime->shape.version == LUA_JIT && last->flags & SHAKE_FRAME_GENERATED;
    struct search search = {&runtime->shape, stack.frames[0].sp,
                            last->sp + (ends_in_trace ? MAX_HANDLER_DISTANCE : 0), found};
    for (const struct shake_frame *frame = stack.frames; frame < last; frame++)
        if (module_of_frame(frame) == runtime->module)
            search_words(&search, frame->sp, frame[1].sp - frame->sp);
    for (size_t at = 0; ends_in_trace && at < TRACE_SEARCH_BYTES; at += FRAME_SEARCH_BYTES)
        search_words(&search, last->sp + at, FRAME_SEARCH_BYTES);
}
