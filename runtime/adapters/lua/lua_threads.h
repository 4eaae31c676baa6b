/* Finds the Lua threads (coroutines, and the main threads of states) that a native thread is in.
 *
 * Lua keeps no list of them, and does not tell its allocator which one asks. But the function that
 * runs a thread keeps it on the native stack, next to the error handler that the thread points back
 * to. A word that passes this test is a running thread, and the handlers' addresses give
 * the order. */
#pragma once

#include "lua_runtime.h"

enum {
    /* Lua allows 200 levels. The innermost ones are kept. */
    LUA_MAX_NESTED_THREADS = 16
};

struct running_threads {
    size_t count;
    struct running_thread {
        uintptr_t thread;
        uintptr_t base; /* its outermost handler, below which all its native frames are; or 0 */
    } threads[LUA_MAX_NESTED_THREADS]; /* innermost first */
};

/* Tells the search which addresses hold threads, so that it needs no system call to follow one. */
void lua_threads_add(const struct lua_runtime *runtime, uintptr_t thread);
void lua_threads_remove(uintptr_t thread);

/* Searches the caller's stack above `call` for threads that were added. `main_thread` is that of
 * the state which the caller is known to be in, or 0. */
void lua_threads_of_caller(const struct lua_runtime *runtime, const struct call *call,
                           uintptr_t main_thread, struct running_threads *found);

/* Searches any stack for any thread, through checked reads. */
void lua_threads_of_stack(const struct lua_runtime *runtime, struct native_stack stack,
                          struct running_threads *found);

/* Whether a global state of this shape is at `global`: its main thread lies just before it. */
bool lua_threads_is_global(const struct lua_shape *shape, uintptr_t global);
