/* Lua's frames: listing and placing them (lua_frames.c), and naming them (lua_names.c). The
 * functions are those of struct adapter. */
#pragma once

#include "runtime/adapters/adapter.h"

/* A frame's `code` is its CallInfo. Its `position` is its Lua thread, plus this flag. */
enum {
    LUA_FRAME_ENDS_RUN = 1 /* the outermost frame that one call of luaV_execute runs */
};

/* `main_thread` is that of the state which is allocating, or 0 for any other allocation. */
size_t lua_walk(const struct call *call, uintptr_t main_thread, struct managed_frame *frames,
                size_t max);
void lua_locate_frames(struct native_stack stack, struct managed_frame *frames, size_t count);
size_t lua_dump_thread(const struct dumped_thread *thread, struct dumped_frame *frames, size_t max);

/* Reads through checks only; what cannot be read stays unknown. */
void lua_name_frame(const struct managed_frame *frame, struct managed_name *name);
