/* LuaJIT's frames. The last four functions are those of struct adapter. */
#pragma once

#include "luajit_layout.h"

/* The base of the frame in which the running trace began, or 0 if the state runs none. */
uintptr_t luajit_trace_base(uintptr_t global);

size_t luajit_walk(const struct call *call, bool own, struct managed_frame *frames, size_t max);
void luajit_name_frame(const struct managed_frame *frame, struct managed_name *name);
void luajit_locate_frames(struct native_stack stack, struct managed_frame *frames, size_t count);
size_t luajit_dump_thread(const struct dumped_thread *thread, struct dumped_frame *frames,
                          size_t max);
