/* R's managed frames, as the callbacks of `struct adapter` that have the same names. */
#pragma once

#include "r_api.h"

/* Learns the layout of R's contexts, on R's own thread. Returns false if it is an unknown one. */
bool r_frames_prepare(void);

size_t r_frames_walk(const struct call *call, bool own, struct managed_frame *frames, size_t max);
void r_frames_name(const struct managed_frame *frame, struct managed_name *name);
void r_frames_locate(struct native_stack stack, struct managed_frame *frames, size_t count);
size_t r_frames_dump(const struct dumped_thread *thread, struct dumped_frame *frames, size_t max);
