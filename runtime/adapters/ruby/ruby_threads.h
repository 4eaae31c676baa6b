/* Reads the threads of Ruby's main Ractor: their rb_thread_t, their names and their locks. It calls
 * nothing in Ruby unless it says so. */
#pragma once

#include "ruby_api.h"

/* The calling thread, which must be one of Ruby's. It asks Ruby. */
uintptr_t ruby_calling_thread(void);

/* Notes where the threads are listed. Returns false unless `main_thread` is that, and is laid out
 * as this version's should be. */
bool ruby_threads_find(uintptr_t main_thread);

/* Whether this is an rb_thread_t. */
bool ruby_is_thread(uintptr_t thread);

uintptr_t ruby_thread_pointer(uintptr_t thread);

/* The thread that has this pthread_t, or 0. Async-signal-safe. */
uintptr_t ruby_thread_with_pointer(uintptr_t thread_pointer);

/* As in struct adapter. */
void ruby_describe_thread(const struct dumped_thread *dumped, struct thread_traits *traits);
