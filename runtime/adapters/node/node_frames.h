/* Lists and names JavaScript frames. The functions are those of struct adapter. */
#pragma once

#include "node_runtime.h"

/* Call it for each new isolate, before it runs any code. */
void node_frames_watch(struct v8_isolate *isolate);

size_t node_cut(struct native_stack stack);
size_t node_walk(const struct call *call, bool own, struct managed_frame *frames, size_t max);
void node_name_frame(const struct managed_frame *frame, struct managed_name *name);
size_t node_dump_thread(const struct dumped_thread *thread, struct dumped_frame *frames,
                        size_t max);
