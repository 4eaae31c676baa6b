/* Reads V8's functions, scripts and strings from memory, through checks. The offsets that change
 * come from the v8dbg_ symbols, which Node exports for debuggers. Async-signal-safe. */
#pragma once

#include "node_runtime.h"

/* A JavaScript frame, as far as the stack alone tells. */
struct v8_frame {
    uintptr_t function;
    uintptr_t bytecode; /* 0 unless it looks like a frame of the interpreter */
    uint32_t offset;    /* from `bytecode` */
};

static inline bool v8_is_object(uintptr_t word)
{
    return word % sizeof word == 1;
}

/* Returns false if this V8 lays out its objects in another way. */
bool v8_objects_prepare(void);

/* Returns false unless the frame's function has a script. Only an interpreted frame gets a line. */
bool v8_name_frame(struct v8_frame frame, struct managed_name *name);

/* Sets the function and the file from two strings, of which each may be 0. */
void v8_name_by_strings(uintptr_t function, uintptr_t script, struct managed_name *name);
