/* Reads the control frames of Ruby's threads. It calls nothing in Ruby, so it also serves a
 * dump. rb_profile_frames would not: it reads only the calling thread, and names a block after its
 * method. */
#pragma once

#include "ruby_api.h"
#include "runtime/adapters/runtime_memory.h"

/* A frame that Ruby's own backtrace shows. */
struct ruby_frame {
    struct runtime_text label, path; /* a C method has no path or line of its own */
    uint32_t line;
    uintptr_t code; /* the C method's function, or a label inside the interpreter's loop */
    bool is_c_method;
    bool ends_interpreter; /* the interpreter's loop was entered to run this frame */
};

/* The control frames of one thread that are still to be read, innermost first. */
struct ruby_stack {
    uintptr_t next, end;
    enum access access;
};

/* Gives the name of a C method, in the current space. Set it before any frame is read. */
extern __attribute__((visibility("hidden"))) struct runtime_text (*ruby_method_namer)(ruby_id id);

/* The stack of the calling thread's current fiber. The thread must be one of Ruby's. */
struct ruby_stack ruby_stack_of_caller(void);

/* The same for any thread; empty if it is not one of the main Ractor's. Async-signal-safe. */
struct ruby_stack ruby_stack_of_thread(uintptr_t thread_pointer);

/* Reads the next frame, and returns the address of its control frame, or 0 at the end. */
uintptr_t ruby_stack_next(struct ruby_stack *stack, struct ruby_frame *frame);
