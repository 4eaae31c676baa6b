/* Ruby's managed frames, as the callbacks of `struct adapter` that have the same names. */
#pragma once

#include "runtime/adapters/adapter.h"

/* The calling thread must hold the GVL, outside a collection. */
size_t ruby_frames_walk(struct managed_frame *frames, size_t max);

void ruby_frames_name(const struct managed_frame *frame, struct managed_name *name);
void ruby_frames_locate(struct native_stack stack, struct managed_frame *frames, size_t count);
size_t ruby_frames_dump(const struct dumped_thread *thread, struct dumped_frame *frames,
                        size_t max);
