/* Finds the first argument of a system call that has failed, which the kernel does not keep. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* `saved` stands after a call of this thread. Returns false, and stores nothing, unless the thread
 * made it through one of the functions of libc that leave a note. Async-signal-safe. */
bool first_argument_find(const mcontext_t *saved, uintptr_t *argument);
