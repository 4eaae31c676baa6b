/* Python's frames: listing them (python_frames.c) and naming them (python_names.c). The functions
 * are those of struct adapter. A frame's `position` is a byte offset into its instructions. */
#pragma once

#include "runtime/adapters/adapter.h"

size_t python_walk(bool has_gil, struct managed_frame *frames, size_t max);
size_t python_dump_thread(const struct dumped_thread *thread, struct dumped_frame *frames,
                          size_t max);

/* For a frame of the calling thread. */
void python_name_frame(const struct managed_frame *frame, struct managed_name *name);

/* Safe for any `frame->code`; what cannot be read stays unknown. */
void python_name_dumped_frame(const struct managed_frame *frame, struct managed_name *name);
