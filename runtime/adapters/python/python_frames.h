/* Python's frames: listing them (python_frames.c) and naming them (python_names.c). A frame's
 * `position` is a byte offset into its instructions. */
#pragma once

#include "runtime/adapters/adapter.h"

size_t python_walk(bool has_gil, struct managed_frame *frames, size_t max);

/* These two take any thread's PyThreadState, and check every read. */
uintptr_t python_innermost_frame(uintptr_t state);
size_t python_dump_frames(uintptr_t state, struct dumped_frame *frames, size_t max);

/* For a frame of the calling thread. */
void python_name_frame(const struct managed_frame *frame, struct managed_name *name);

/* Safe for any `frame->code`; what cannot be read stays unknown. */
void python_name_dumped_frame(const struct managed_frame *frame, struct managed_name *name);

/* Copies what may be a str, as UTF-8. `to` is left alone if it is none. */
void python_copy_string(char *to, size_t size, uintptr_t string);
